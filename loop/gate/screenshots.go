package gate

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"oac-guard/guards/evidence"
	"oac-guard/state"
	"oac-guard/state/home"
)

// screenshots keeps, with the run's evidence, the pictures that a UI unit handed in.
func (e *exam) screenshots(context.Context) error {
	if !e.unit.UI || !e.work.Changed() {
		return nil
	}
	images := readImages(e.subject.Artifacts)
	accepted, findings := evidence.Screenshot(images, e.subject.Shown)
	e.find(findings...)
	for _, shot := range accepted {
		data := images[slices.IndexFunc(images, func(i evidence.Image) bool { return i.Name == shot.Name })].Data
		file := filepath.Join("screenshots", home.Sum(data)[:16]+filepath.Ext(shot.Name))
		if err := home.Replace(filepath.Join(e.gate.StateDir, file), data); err != nil {
			return err
		}
		e.report.Screenshots = append(e.report.Screenshots, state.Screenshot{File: file, Pixels: shot.Hash})
	}
	return nil
}

// readImages takes only regular files: a link could lead to any old picture.
func readImages(dir string) (images []evidence.Image) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if len(images) == evidence.MaxImages {
			return fs.SkipAll
		}
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Size() <= evidence.MaxImageSize {
			data, _ := os.ReadFile(path) // One that cannot be read is refused as no picture.
			name, _ := filepath.Rel(dir, path)
			images = append(images, evidence.Image{Name: name, Data: data})
		}
		return nil
	})
	return images
}
