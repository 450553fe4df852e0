package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"oac-guard/guards/evidence"
	"oac-guard/state"
	"oac-guard/state/home"
)

// screenshots keeps pictures of a UI unit's result with the run's evidence: the gate's own if it can open the page,
// and the builder's. Without its own, it requires one of the builder's.
func (e *exam) screenshots(ctx context.Context) error {
	if !e.unit.UI || !e.work.Changed() {
		return nil
	}
	tookOwn, err := e.takeScreenshots(ctx)
	if err != nil {
		return err
	}
	images := readImages(e.subject.Artifacts)
	accepted, findings := evidence.Screenshot(images, e.subject.Shown)
	if !tookOwn {
		e.find(findings...)
	}
	for _, shot := range accepted {
		image := images[slices.IndexFunc(images, func(i evidence.Image) bool { return i.Name == shot.Name })]
		if err := e.keepScreenshot("builders-own", image, shot.Hash); err != nil {
			return err
		}
	}
	if len(accepted) > 0 {
		e.tell("The builder handed in the pictures named builders-own. They prove nothing.")
	}
	return nil
}

// takeScreenshots opens the page with the change and without, and reports whether it saw anything with it.
func (e *exam) takeScreenshots(ctx context.Context) (bool, error) {
	page, found := e.findPage()
	if !found {
		return false, nil
	}
	after, err := e.takeScreenshot(ctx, e.work.Commit, page, "after")
	if err != nil {
		return false, err
	}
	if after == "" {
		e.tell("oac-guard could not open %s, or found it blank.", page)
		return false, nil
	}
	before, err := e.takeScreenshot(ctx, e.work.Base, page, "before")
	if err != nil {
		return false, err
	}
	e.tell("oac-guard itself took the pictures of %s that are named before and after.", page)
	if before == after {
		const question = "Can users see this change? The page %s looks the same with it as without"
		e.find(state.Notef(evidence.RuleScreenshot, question, page))
	}
	return true, nil
}

// takeScreenshot gives the hash of its pixels, or "" if there was nothing to see.
func (e *exam) takeScreenshot(ctx context.Context, commit string, p page, when string) (string, error) {
	data, err := e.gate.photograph(ctx, commit, p, when+" the change")
	if _, failed := errors.AsType[*SetupError](err); failed {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	image := evidence.Image{Name: "page.png", Data: data}
	accepted, _ := evidence.Screenshot([]evidence.Image{image}, nil)
	if len(accepted) == 0 {
		return "", nil
	}
	return accepted[0].Hash, e.keepScreenshot(when, image, accepted[0].Hash)
}

// keepScreenshot starts the file's name with the label, so that it shows wherever the picture does.
func (e *exam) keepScreenshot(label string, image evidence.Image, pixels string) error {
	file := filepath.Join("screenshots", label+"-"+home.Sum(image.Data)[:16]+filepath.Ext(image.Name))
	e.report.Screenshots = append(e.report.Screenshots, state.Screenshot{File: file, Pixels: pixels})
	return home.Replace(filepath.Join(e.gate.StateDir, file), image.Data)
}

func (e *exam) tell(format string, args ...any) {
	e.report.Experiments = append(e.report.Experiments, fmt.Sprintf(format, args...))
}

func readImages(dir string) []evidence.Image {
	var images []evidence.Image
	// A folder that cannot be read holds no picture.
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if len(images) == evidence.MaxImages {
			return fs.SkipAll
		}
		if data := readRegular(path, evidence.MaxImageSize); data != nil {
			name, _ := filepath.Rel(dir, path)
			images = append(images, evidence.Image{Name: name, Data: data})
		}
		return nil
	})
	return images
}

// readRegular reads a file that someone else's code has written. It gives nil for a link, which could lead anywhere,
// for anything else but a regular file, and for one that is too large or cannot be read.
func readRegular(path string, maxSize int64) []byte {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}
