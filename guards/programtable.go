package guards

import "oac-guard/guards/shell"

const (
	containers = "docker podman docker-compose podman-compose nerdctl"
	terraforms = "terraform tofu terragrunt"
	nodeTools  = "npm pnpm yarn bun"
	platforms  = "heroku fly flyctl vercel netlify railway wrangler supabase firebase doctl hcloud linode-cli eksctl"
)

// programRules hold everywhere.
var programRules = []programRule{
	{rule: &ruleOwner, programs: "oac-guard",
		words: "start|run|approve|pause|resume|stop|retry|skip|pass|goto|steer|cancel|merge|pr|repair|init|uninstall|clean|leave"},
	{rule: &ruleOwner, programs: "oac-guard", words: "schedule|context|memory install|remove|add|forget", unless: "--print"},
	{rule: &ruleState, programs: "pkill killall", words: "*oac-guard*"},

	{rule: &ruleDisk, programs: "mkfs mke2fs mkswap wipefs blkdiscard fdisk sfdisk sgdisk gdisk parted", words: "/dev/*",
		unless: "-l --list -n"},
	{rule: &ruleDisk, programs: "diskutil", words: "erase*|zeroDisk|partitionDisk|secureErase"},
	{rule: &ruleDisk, programs: "zpool zfs cryptsetup", words: "destroy|luksFormat|erase", unless: "-n"},
	{rule: &ruleDisk, programs: "lvremove vgremove pvremove"},
	{rule: &ruleMachine, programs: "shutdown reboot halt poweroff killall5", unless: "-c"},
	{rule: &ruleMachine, programs: "systemctl init telinit", words: "reboot|poweroff|halt|0|6", unless: "-n"},
	{rule: &ruleSystem, programs: "systemctl service launchctl", words: "stop|disable|mask|unload|bootout"},
	{rule: &ruleSystem, programs: "crontab", unless: "-l"},
	{rule: &ruleSystem, programs: "userdel deluser groupdel passwd chpasswd usermod visudo swapoff setenforce csrutil"},
	{rule: &ruleSystem, programs: "iptables ip6tables", with: "-F --flush -X -P"},
	{rule: &ruleSystem, programs: "ufw nft", words: "disable|reset|flush"},
	{rule: &ruleSystem, programs: "pkill killall", with: "-u --user", unless: "-f"},
	{rule: &ruleSystem, programs: "apt apt-get dnf yum", words: "remove|purge|erase", unless: "-s"},

	{rule: &ruleCloud, programs: terraforms + " pulumi cdk", words: "destroy", unless: "--preview-only"},
	{rule: &ruleCloud, programs: terraforms, words: "apply", with: "-destroy -auto-approve --auto-approve"},
	{rule: &ruleCloud, programs: terraforms + " pulumi", words: "state|workspace|stack rm|delete"},
	{rule: &ruleCloud, programs: "serverless sls sam", words: "remove|delete"},
	{rule: &ruleCloud, programs: "aws", words: "delete-*|terminate-*|purge-*|schedule-key-deletion|rb"},
	{rule: &ruleCloud, programs: "aws", words: "s3 rm|sync", with: "--recursive --delete", unless: "--dryrun"},
	{rule: &ruleCloud, programs: "gcloud az", words: "delete|delete-batch|purge"},
	{rule: &ruleCloud, programs: "gsutil gcloud bq", words: "rm|rb"},
	{rule: &ruleCloud, programs: "rclone", words: "purge|delete"},
	{rule: &ruleCloud, programs: platforms, words: "destroy|delete|remove|rm|*:destroy|*:delete|pg:reset"},
	{rule: &ruleCloud, programs: "gh glab", words: "repo|release|secret|issue|ssh-key delete|archive"},
	{rule: &ruleCloud, programs: nodeTools + " cargo gem", words: "unpublish|yank"},
	{rule: &ruleCluster, programs: "kubectl oc",
		words: "delete namespace*|ns|ns/*|pv*|persistentvolume*|node*|crd*|customresource*|deploy*|statefulset*|sts*|" +
			"daemonset*|secret*|svc*|service*|all"},
	{rule: &ruleCluster, programs: "kubectl oc", words: "delete", with: "--all -A --all-namespaces -f -k --filename"},
	{rule: &ruleCluster, programs: "kubectl oc", words: "drain"},
	{rule: &ruleCluster, programs: "helm", words: "uninstall|delete"},
	{rule: &ruleContainer, programs: containers, words: "volume rm|remove|prune"},
	{rule: &ruleContainer, programs: containers, words: "system prune|reset"},
	{rule: &ruleContainer, programs: containers, words: "image prune", with: "-a --all"},
	{rule: &ruleContainer, programs: containers, words: "down", with: "-v --volumes"},
	{rule: &ruleContainer, programs: containers, words: "rm|rmi " + shell.Unknown, with: "-f --force"},
}

// unattendedRules hold only where nobody is watching.
var unattendedRules = []programRule{
	{rule: &rulePublish, programs: nodeTools + " cargo poetry uv hatch flit lerna changeset vsce",
		words: "publish|deploy|release", unless: "--release"},
	{rule: &rulePublish, programs: "twine gem helm dotnet " + containers, words: "upload|push"},
	{rule: &rulePublish, programs: containers, with: "--push"},
	{rule: &rulePublish, programs: "make just task mvn mvnw gradle gradlew goreleaser",
		words: "deploy|publish|release|deploy-*", unless: "--snapshot -n"},
	{rule: &rulePublish, programs: platforms + " serverless sls sam cdk gcloud az aws",
		words: "deploy|publish|launch|promote|up|put|set|push|create|create-*|put-*|update-*|run-instances"},
	{rule: &rulePublish, programs: "vercel", with: "--prod"},
	{rule: &rulePublish, programs: "aws gsutil", words: "cp|sync|mv|rm * s3://*|gs://*"},
	{rule: &rulePublish, programs: terraforms + " pulumi", words: "apply|up|import"},
	{rule: &rulePublish, programs: "kubectl oc helm",
		words: "apply|create|delete|patch|replace|scale|restart|install|upgrade|rollback"},
	{rule: &rulePublish, programs: "ansible-playbook semantic-release ssh", unless: "--check --syntax-check"},
}
