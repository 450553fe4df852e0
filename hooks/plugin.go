package hooks

import (
	"bytes"
	"embed"
	"io/fs"
	"path/filepath"

	"github.com/tidwall/gjson"

	"oac-guard/state/home"
)

//go:embed all:plugin
var plugin embed.FS

// Plugin holds the files of oac-guard's plugin.
func Plugin() fs.FS {
	files, _ := fs.Sub(plugin, "plugin") // The name is a valid one.
	return files
}

// PluginSkills holds a folder for each of the plugin's skills, which roles may name too.
func PluginSkills() fs.FS {
	files, _ := fs.Sub(plugin, "plugin/skills") // The name is a valid one.
	return files
}

// WritePlugin puts the plugin into dir, over an earlier copy. Its hooks call program, so they do not depend on PATH.
func WritePlugin(dir, program string) error {
	return fs.WalkDir(Plugin(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(Plugin(), name)
		if err != nil {
			return err
		}
		data = bytes.ReplaceAll(data, []byte(`"command": "oac-guard"`), gjson.AppendJSONString([]byte(`"command": `), program))
		return home.Replace(filepath.Join(dir, name), data)
	})
}
