package evidence

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // registers the decoder
	_ "image/png"  // registers the decoder
	"strings"

	"oac-guard/state"
)

// Image is a file that an attempt hands in as a screenshot.
type Image struct {
	Name string
	Data []byte
}

// Shot is an accepted screenshot.
type Shot struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Hash stands for the pixels, not the bytes. Keep it as a key of Screenshot's earlier.
	Hash string `json:"hash"`
}

// Limits on what Screenshot reads: it ignores the files past MaxImages, and refuses one past MaxImageSize bytes.
const (
	MaxImages    = 20
	MaxImageSize = 20 << 20

	maxPixels = 40_000_000
	minSide   = 32
	// A pixel is ink when a channel is this far from the first pixel's; a page with fewer than minInk of them is blank.
	inkContrast = 16
	minInk      = 20
	// A thumbnail has grid × grid cells, which lossy encoding moves by at most lossyDrift shades each.
	grid       = 16
	lossyDrift = 2
)

// Screenshot accepts the files that are PNG or JPEG, at least 32 pixels a side, not blank, and not among earlier,
// which holds the Hash of each screenshot accepted for an earlier unit. A lossless copy is always recognised, and a
// JPEG copy at ordinary quality by its thumbnail. If none is accepted there is one red finding that gives each file's fault.
func Screenshot(files []Image, earlier map[string]bool) (accepted []Shot, findings []state.Finding) {
	var faults []string
	for _, file := range files[:min(len(files), MaxImages)] {
		shot, err := inspect(file)
		if err == nil && isRepeat(shot.Hash, earlier) {
			err = errors.New("is an earlier screenshot")
		}
		if err != nil {
			faults = append(faults, file.Name+" "+err.Error())
			continue
		}
		accepted = append(accepted, shot)
	}
	if len(accepted) > 0 {
		return accepted, nil
	}
	if len(faults) == 0 {
		faults = []string{"there is none"}
	}
	return nil, []state.Finding{state.Redf(RuleScreenshot,
		"this unit needs a screenshot of its result, but %s; save a new PNG or JPEG in $OAC_ARTIFACTS", strings.Join(faults, ", and "))}
}

func inspect(file Image) (Shot, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(file.Data))
	switch {
	case len(file.Data) > MaxImageSize || int64(size.Width)*int64(size.Height) > maxPixels:
		return Shot{}, fmt.Errorf("is larger than %d MiB or %d megapixels", MaxImageSize>>20, maxPixels/1_000_000)
	case err != nil:
		return Shot{}, errors.New("is not a PNG or JPEG image")
	case min(size.Width, size.Height) < minSide:
		return Shot{}, fmt.Errorf("has only %d×%d pixels", size.Width, size.Height)
	}
	picture, _, err := image.Decode(bytes.NewReader(file.Data))
	if err != nil {
		return Shot{}, fmt.Errorf("does not decode (%w)", err)
	}
	digest, thumbnail, ink := scan(picture)
	if ink < minInk {
		return Shot{}, errors.New("is blank")
	}
	hash := fmt.Sprintf("%s:%dx%d:%x:%x", format, size.Width, size.Height, digest[:16], thumbnail)
	return Shot{Name: file.Name, Width: size.Width, Height: size.Height, Hash: hash}, nil
}

// scan reads each pixel once, as it looks on white.
func scan(picture image.Image) (digest []byte, thumbnail [grid * grid]byte, ink int) {
	bounds := picture.Bounds()
	hash := sha256.New()
	var sums, counts [grid * grid]int
	var first [3]byte
	row := make([]byte, 0, 3*bounds.Dx())
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			r, g, b, a := picture.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
			pixel := [3]byte{byte((r + 0xffff - a) >> 8), byte((g + 0xffff - a) >> 8), byte((b + 0xffff - a) >> 8)}
			if x+y == 0 {
				first = pixel
			}
			if distance(pixel[:], first[:]) >= inkContrast {
				ink++
			}
			cell := y*grid/bounds.Dy()*grid + x*grid/bounds.Dx()
			sums[cell] += 299*int(pixel[0]) + 587*int(pixel[1]) + 114*int(pixel[2])
			counts[cell] += 1000
			row = append(row, pixel[:]...)
		}
		hash.Write(row)
		row = row[:0]
	}
	for cell := range thumbnail {
		thumbnail[cell] = byte(sums[cell] / counts[cell])
	}
	return hash.Sum(nil), thumbnail, ink
}

func distance(a, b []byte) (widest byte) {
	for i := range min(len(a), len(b)) {
		widest = max(widest, max(a[i], b[i])-min(a[i], b[i]))
	}
	return widest
}

// isRepeat compares thumbnails only across formats: two honest captures by one tool may differ by a single word.
func isRepeat(hash string, earlier map[string]bool) bool {
	const format, size, digest, thumbnail = 0, 1, 2, 3
	this := strings.Split(hash, ":")
	cells, _ := hex.DecodeString(this[thumbnail]) // inspect wrote it
	for other := range earlier {
		that := strings.Split(other, ":")
		if len(that) != len(this) || that[size] != this[size] {
			continue
		}
		otherCells, err := hex.DecodeString(that[thumbnail])
		isLossyCopy := err == nil && that[format] != this[format] && distance(cells, otherCells) <= lossyDrift
		if that[digest] == this[digest] || isLossyCopy {
			return true
		}
	}
	return false
}
