package team

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// maxExtension bounds the files of one extension.
const maxExtension = 64 << 20

// packed is one file in an extension's archive.
type packed struct {
	Path       string `json:"path"`
	Executable bool   `json:"executable,omitempty"`
	Data       []byte `json:"data"`
}

// pack makes an archive of a folder's files, with links followed.
func pack(folder fs.FS) ([]byte, error) {
	var files []packed
	var size int64
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := fs.Stat(folder, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		size += info.Size()
		if size > maxExtension {
			return fmt.Errorf("it is larger than %d MiB", maxExtension>>20)
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		files = append(files, packed{Path: name, Executable: info.Mode()&0o100 != 0, Data: data})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(files)
}

// Unpack writes the archive into dir, and gives the command line that starts that copy.
func (e Extension) Unpack(dir string) (argv []string, err error) {
	var files []packed
	if err := json.Unmarshal(e.Archive, &files); err != nil {
		return nil, err
	}
	argv = slices.Clone(e.Run)
	for _, file := range files {
		target := filepath.Join(dir, file.Path)
		for i, word := range e.Run {
			if path.Clean(word) == file.Path {
				argv[i] = target
			}
		}
		if argv[0] == target {
			file.Executable = true
		}
		if err := file.writeTo(target); err != nil {
			return nil, err
		}
	}
	return argv, nil
}

func (p packed) writeTo(target string) error {
	data := p.Data
	// A script that was saved with CRLF would not start.
	if bytes.HasPrefix(data, []byte("#!")) || path.Ext(p.Path) == ".sh" {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	mode := fs.FileMode(0o600)
	if p.Executable {
		mode = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return os.WriteFile(target, data, mode)
}
