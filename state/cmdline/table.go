package cmdline

// Machine says whose files a command's paths name.
type Machine uint8

// Where a command can run.
const (
	Here Machine = iota
	Container
	Remote
)

// A Wrapper is a program that runs the rest of its command line. Its lists have spaces between their words.
type Wrapper struct {
	// Names are the programs that the row is for.
	Names string
	// Verb is the subcommand that makes the program a wrapper, as in "uv run". Its choices have | between them.
	Verb string
	// Valued are its flags that take a value.
	Valued string
	// Skip is how many operands of its own come before the command, such as timeout's seconds.
	Skip int
	// DirFlags name the working folder, and the values of ScriptFlags are shell. Both take a value.
	DirFlags, ScriptFlags string
	// AfterDashes says that all before a "--" is the wrapper's own, as in "mise exec node@20 -- npm test".
	AfterDashes bool
	// Except is set for a program that runs any first operand but these, its own subcommands, as in "pnpm prisma generate".
	// That operand may also be one of the project's scripts.
	Except string
	// Joins says that it joins the operands and hands them to a shell.
	Joins bool
	// Elevates says that the command runs as another user, usually root.
	Elevates bool
	On       Machine
}

const (
	containerValued = "-e --env --env-file -u --user -w --workdir -v --volume --volumes-from -p --publish --name --network --net " +
		"--entrypoint --platform --mount -f --file -l --label -h --hostname -m --memory --cpus --add-host --cap-add --cap-drop " +
		"--device --dns --gpus --link --pull --restart --security-opt --shm-size --tmpfs --ulimit --index --profile " +
		"--project-name --project-directory -H --host -c --context"
	uvValued = "--with --with-requirements --with-editable --from --python -p --project --package --env-file --extra --group " +
		"--only-group --no-group --index --index-url"
	// nodeSubcommands are those that have the name of a program.
	nodeSubcommands = "install rm unlink ln patch env exec dlx x run"
	secretsValued   = "-p --project --projectId --config -e --env --env-file --environment -f -s --service --path"
)

// wrappers is the one list of them. The first row that fits is taken.
var wrappers = []Wrapper{
	// The system's own.
	{Names: "sudo doas pkexec", Valued: "-u -g -h -p -C -R -T -U --user --group", DirFlags: "-D --chdir", Elevates: true},
	{Names: "su runuser", Valued: "-s --shell -u", ScriptFlags: "-c --command", Skip: 1, Elevates: true},
	{Names: "env", Valued: "-u -P --unset", DirFlags: "-C --chdir", ScriptFlags: "-S --split-string"},
	{Names: "command builtin nohup setsid noglob nocorrect busybox toybox unbuffer chronic"},
	{Names: "exec", Valued: "-a"},
	{Names: "time", Valued: "-f -o --format --output"},
	{Names: "timeout", Valued: "-s -k --signal --kill-after", Skip: 1},
	{Names: "nice ionice", Valued: "-n -c --adjustment --class"},
	{Names: "stdbuf strace ltrace", Valued: "-i -o -e -p -s"},
	{Names: "caffeinate", Valued: "-t -w"},
	{Names: "taskset chrt chroot", Skip: 1},
	{Names: "flock", Valued: "-w -E --timeout", ScriptFlags: "-c --command", Skip: 1},
	{Names: "script", ScriptFlags: "-c --command", Skip: 1},
	{Names: "watch", Valued: "-n --interval", Joins: true},
	{Names: "xargs parallel", Valued: XargsValued},
	{Names: "xvfb-run", Valued: "-e -f -n -p -s -w --server-args --server-num"},

	// Package runners.
	{Names: "npx bunx pnpx", Valued: "-p --package -w --workspace --prefix", ScriptFlags: "-c --call"},
	{Names: "npm", Verb: "exec|x", Valued: "--package -w --workspace", DirFlags: "--prefix", ScriptFlags: "-c --call"},
	{Names: "pnpm", Verb: "exec|dlx", Valued: "-F --filter --package --resume-from", DirFlags: "-C --dir"},
	{Names: "yarn", Verb: "exec|dlx", Valued: "-p --package", DirFlags: "--cwd"},
	{Names: "bun", Verb: "x", Valued: "-p --package", DirFlags: "--cwd"},
	{Names: "pnpm", Verb: "run", Valued: "-F --filter", DirFlags: "-C --dir", Except: nodeSubcommands},
	{Names: "yarn bun", Verb: "run", Valued: "-F --filter", DirFlags: "--cwd", Except: nodeSubcommands},
	{Names: "yarn", Verb: "workspace", Skip: 1, Except: nodeSubcommands},
	{Names: "pnpm", Valued: "-F --filter", DirFlags: "-C --dir", Except: nodeSubcommands},
	{Names: "yarn bun", Valued: "-F --filter", DirFlags: "--cwd", Except: nodeSubcommands},
	{Names: "lerna", Verb: "exec", Valued: "--scope --ignore --concurrency"},
	{Names: "corepack cross-env spring"},
	{Names: "uvx", Valued: uvValued},
	{Names: "uv", Verb: "run", Valued: uvValued, DirFlags: "--directory"},
	{Names: "uv", Verb: "tool run", Valued: uvValued, DirFlags: "--directory"},
	{Names: "poetry pipenv pdm hatch pipx rye pixi", Verb: "run", Valued: "-p -P --project --python --spec -e --env --environment",
		DirFlags: "-C --directory"},
	{Names: "conda mamba micromamba", Verb: "run", Valued: "-n --name -p --prefix", DirFlags: "--cwd"},
	{Names: "bundle bundler composer stack cabal opam", Verb: "exec", Valued: "--gemfile --switch"},

	// Those that measure coverage.
	{Names: "c8 nyc", Valued: "-r --reporter -x --exclude -n --include --lines --branches --functions --statements"},
	{Names: "coverage", Verb: "run", Valued: "--source --rcfile --include --omit --data-file"},

	// Those that choose versions of tools, or fill the environment.
	{Names: "mise", Verb: "exec|x", DirFlags: "-C --cd", ScriptFlags: "-c --command", AfterDashes: true},
	{Names: "asdf rbenv pyenv nodenv fnm", Verb: "exec", Valued: "--using"},
	{Names: "volta devbox", Verb: "run", Valued: "--node --npm --yarn --pnpm"},
	{Names: "direnv nvm", Verb: "exec", Skip: 1},
	{Names: "nix-shell", ScriptFlags: "--run --command"},
	{Names: "nix", Verb: "develop|shell", Skip: 1},
	{Names: "dotenv", Verb: "run", Valued: "-f --file"},
	{Names: "dotenv env-cmd", Valued: "-e -f -v", AfterDashes: true},
	{Names: "dotenvx doppler infisical op railway foreman", Verb: "run", Valued: secretsValued, ScriptFlags: "--command",
		AfterDashes: true},
	{Names: "aws-vault chamber", Verb: "exec", Skip: 1, AfterDashes: true},

	// Those that run the command somewhere else.
	{Names: "ssh", Valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", Skip: 1, Joins: true, On: Remote},
	{Names: "heroku", Verb: "run", Valued: "-a --app -r --remote -e --env -s --size", Joins: true, On: Container},
	{Names: "docker podman nerdctl", Verb: "compose|container exec|run", Valued: containerValued, Skip: 1, On: Container},
	{Names: "docker podman nerdctl docker-compose podman-compose", Verb: "exec|run", Valued: containerValued, Skip: 1, On: Container},
	{Names: "kubectl oc", Verb: "exec|run", Valued: "-n --namespace -c --container --context --kubeconfig --image", Skip: 1,
		AfterDashes: true, On: Container},
	{Names: "ddev devcontainer sail", Verb: "exec|run", Valued: "-s --service -d --dir --workspace-folder", On: Container},
	{Names: "ddev lando sail", Except: "start stop restart up down", On: Container},
}

// XargsValued are the flags of xargs and parallel that take a value.
const XargsValued = "-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file --jobs"
