package host

// Host is one row of the table.
type Host struct {
	// Name is the config's word for the host, and the name of its program. Title is the one that its users know.
	Name, Title string
	Files       Files
	Login       Login
}

// Files says where a client keeps its settings. Relative paths are from a project's root, or from the home folder.
type Files struct {
	// Folder holds the settings of a project, such as ".claude".
	Folder string
	// Own is the folder of the user's own settings. It is nil for a host that has none.
	Own func(Getenv) string
	// Settings are globs of what steers the client or makes it call the hook. No agent may change them.
	Settings []string
	// Plugins is the folder, below the home folder, of installed plugins. No agent may change that either.
	Plugins string
	// Notes is the folder, below the home folder, whose files the client's agent rewrites as it works.
	Notes string
	// Standards is the folder of a project in which this client's users keep their standards.
	Standards string
	// SharesRoles is set if the client's agents and skills are files that serve as roles too.
	SharesRoles bool
	// Unguards are the client's own command lines that would start it without the hook, or take the hook away.
	Unguards []CommandLine
}

// CommandLine matches arguments as the guards' table of programs does.
type CommandLine struct {
	// Words are the leading arguments, with | between alternatives. Any one of Flags must be given too.
	Words, Flags string
}

// Login says what a client needs to reach its provider as the user.
type Login struct {
	// Stores are the files, below the home folder, in which the client keeps a login by default.
	Stores []string
	// Variables choose the client's account and provider. A * in a name stands for any text.
	Variables []string
	// Momentary variables tie a client to the session that it was started from. No call and no timer gets them.
	Momentary []string
}
