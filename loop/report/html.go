package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"oac-guard/state/secret"
)

//go:embed report.html
var pageTemplate string

const (
	// maxEmbedded bounds all the output and the pictures in a page, and maxOutput one command's.
	maxEmbedded = 32 << 20
	maxOutput   = 4 << 10
	maxBars     = 30
)

// page is what the template sees.
type page struct {
	Report
	Title    string
	Headline string
	Figures  string
	From     time.Time
	To       time.Time
	ByUnit   []Cost
	ByRole   []Cost
	// room is what is left of maxEmbedded.
	room int64
}

// HTML writes the report as one page that loads nothing and runs nothing.
func (r Report) HTML(w io.Writer) error {
	v := r.view
	p := &page{
		Report:   r,
		Title:    v.planName(),
		Headline: v.headline(),
		Figures:  v.figures(),
		From:     v.Started.Local(),
		To:       v.Updated.Local(),
		room:     maxEmbedded,
	}
	if v.CostUSD > 0 {
		p.ByUnit = atMost(maxBars, r.costsBy(func(c Cost) string { return c.Unit }))
		p.ByRole = atMost(maxBars, r.costsBy(nodeAndRole))
	}
	t, err := template.New("report").Funcs(template.FuncMap{
		"text":    Plain,
		"dollars": dollars,
		"span":    span,
		"base":    filepath.Base,
		"patch":   p.patch,
		"output":  p.output,
		"picture": p.picture,
		"share":   percent,
		"at":      p.percentOfRun,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// nearZero takes the place of a whole that is zero, so that nothing divides by it.
const nearZero = 1e-9

// percent has one decimal.
func percent(part, whole float64) float64 {
	return math.Round(1000*part/max(whole, nearZero)) / 10
}

// percentOfRun places a stretch of time on the timeline, with two decimals.
func (p *page) percentOfRun(from, to time.Time) float64 {
	whole := max(p.To.Sub(p.From).Seconds(), nearZero)
	return math.Round(1e4*to.Sub(from).Seconds()/whole) / 100
}

// embedded reads up to the last so many bytes of one of the run's files, while the page has room.
func (p *page) embedded(name string, limit int64) (data []byte, whole bool) {
	file, err := os.Open(filepath.Join(p.Run.StateDir, name))
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd) // One that cannot be read shows as empty.
	data = make([]byte, min(size, limit, p.room))
	n, _ := file.ReadAt(data, size-int64(len(data)))
	p.room -= int64(n)
	return data[:n], int64(n) == size
}

func (p *page) output(name string) string {
	data, whole := p.embedded(name, maxOutput)
	text := secret.MaskShapes(Plain(string(data)))
	if !whole {
		text = "[… all of it is in " + name + ", in the run's state folder]\n" + text
	}
	return text
}

// patch is the start of each file in a unit's diff, while the page has room. One whose commits are gone has none.
func (p *page) patch(u UnitReport) Patch {
	if p.room == 0 {
		return Patch{Cut: len(u.works()) > 0}
	}
	text, cut, _ := p.patchOf(u, maxPatchRead)
	patch := readPatch(secret.MaskShapes(text))
	patch.Cut = cut
	p.room -= int64(patch.shorten(int(min(maxPatch, p.room))))
	return patch
}

// picture is trusted as an address, since the gate decoded the file, and its type is stated here.
func (p *page) picture(name string) template.URL {
	data, whole := p.embedded(name, maxEmbedded)
	if !whole {
		// Part of a picture is not shown, so it takes no room.
		p.room += int64(len(data))
		return ""
	}
	kind := "jpeg"
	if bytes.HasPrefix(data, []byte("\x89PNG")) {
		kind = "png"
	}
	return template.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(data))
}
