package host

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"
	"mvdan.cc/sh/v3/syntax"
)

// macKeychains, below the home folder, is where a client on macOS may keep its login.
const macKeychains = "Library/Keychains"

// maxFile is far more than any settings file or record of one call.
const maxFile = 256 << 20

// readText is empty for a file that is missing or is no plain file: a builder could leave a pipe in its place.
func readText(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(file, maxFile)) // The client meets the same trouble, and reports it.
	return strings.TrimPrefix(string(data), "\ufeff")
}

// readSettings reads JSON that may have comments and trailing commas.
func readSettings(path string) gjson.Result { return parseSettings(readText(path)) }

func parseSettings(text string) gjson.Result { return gjson.ParseBytes(pretty.Spec([]byte(text))) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(realPath(parent), filepath.Base(path))
}

// newFolder gathers the files that a client gets for one call.
type newFolder struct {
	path  string
	texts []namedText
	// links holds the paths that they lead to.
	links []namedText
}

type namedText struct{ name, text string }

// add gives the path that the file will have.
func (f *newFolder) add(name, text string) string {
	f.texts = append(f.texts, namedText{name, text})
	return filepath.Join(f.path, name)
}

// copyFrom adds those of the files that another folder has.
func (f *newFolder) copyFrom(folder string, names ...string) {
	for _, name := range names {
		if text := readText(filepath.Join(folder, name)); text != "" {
			f.add(name, text)
		}
	}
}

// link shares a file, if it exists, so that the client sees later changes too.
func (f *newFolder) link(target string) {
	if exists(target) {
		f.links = append(f.links, namedText{filepath.Base(target), target})
	}
}

// write replaces whatever is there, since an earlier agent may have left a link in a file's place.
func (f *newFolder) write() error {
	if err := os.RemoveAll(f.path); err != nil {
		return err
	}
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return err
	}
	for _, file := range f.texts {
		path := filepath.Join(f.path, file.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(file.text), 0o600); err != nil {
			return err
		}
	}
	for _, link := range f.links {
		if err := os.Symlink(link.text, filepath.Join(f.path, link.name)); err != nil {
			return err
		}
	}
	return nil
}

// filesIn lists the names in a folder that have an ending. A folder that is missing has none.
func filesIn(folder, ending string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ending) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// document is a JSON object that is edited in place, so that a user's other keys keep their order. The zero value is empty.
type document struct{ text string }

func (d *document) String() string {
	if d.text == "" {
		return "{}"
	}
	return d.text
}

func (d *document) get(path string) gjson.Result { return gjson.Get(d.text, path) }

// setRaw takes a value in JSON.
func (d *document) setRaw(path, value string) {
	// Only a key below a list fails, and the client refuses settings of that form by itself.
	if text, err := sjson.SetRaw(d.String(), path, value); err == nil {
		d.text = text
	}
}

func (d *document) setText(path, value string) { d.setRaw(path, quote(value)) }

// extend adds texts to a list.
func (d *document) extend(path string, values ...string) {
	var items []string
	for _, item := range d.get(path).Array() {
		items = append(items, item.Raw)
	}
	for _, value := range values {
		items = append(items, quote(value))
	}
	d.setRaw(path, "["+strings.Join(items, ",")+"]")
}

// overlay lays a value over the one at path: objects merge key by key, and anything else replaces.
func (d *document) overlay(path string, value gjson.Result) {
	if !value.Exists() {
		return
	}
	if !value.IsObject() || !d.get(path).IsObject() {
		d.setRaw(path, value.Raw)
		return
	}
	for key, inner := range value.ForEach {
		d.overlay(path+"."+gjson.Escape(key.Str), inner)
	}
}

// overlayAll lays a whole object over the document.
func (d *document) overlayAll(object gjson.Result) {
	for key, value := range object.ForEach {
		if key.Type == gjson.String {
			d.overlay(gjson.Escape(key.Str), value)
		}
	}
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.Str)
	}
	return all
}

func shellWord(text string) string {
	word, _ := syntax.Quote(text, syntax.LangBash) // A path holds no NUL.
	return word
}

func isThisProgram(path string) bool {
	self, err := os.Executable()
	return err == nil && realPath(self) == realPath(path)
}

// fromFolder makes a relative path in a settings file absolute, so that it holds in a copy of that file too.
func fromFolder(folder, path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	return filepath.Join(folder, path)
}
