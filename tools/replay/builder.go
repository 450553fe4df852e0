package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"

	"oac-guard/tools/rig"
)

// builder removes and writes the files of its unit's change. It cannot act on findings, so a later attempt hands in what the
// gate left of the first. A picture of noise stands in for a screenshot.
const builder = `set -e
unit=%[1]q/work/$OAC_UNIT
[ -e "$unit.change" ] || exit 0
cp "$unit.png" "$OAC_ARTIFACTS/screenshot.png"
[ "$OAC_ATTEMPT" = 1 ] || exit 0
read -r from to <"$unit.change"
export GIT_ALTERNATE_OBJECT_DIRECTORIES=%[1]q/repo/.git/objects GIT_LITERAL_PATHSPECS=1
changed() { git diff-tree -r -z --name-only --diff-filter="$1" "$from" "$to"; }
changed D | xargs -0 -r git rm -q -r -f --ignore-unmatch --
changed d | xargs -0 -r git checkout -q "$to" --`

func builderScript(dir string) string { return fmt.Sprintf(builder, dir) }

func handToBuilder(r *rig.Rig, changes map[string]change) {
	for id, c := range changes {
		r.Write("../work/"+id+".change", c.from+" "+c.to+"\n")
		r.Write("../work/"+id+".png", noise())
	}
}

func noise() string {
	picture := image.NewGray(image.Rect(0, 0, 640, 480))
	for i := range picture.Pix {
		picture.Pix[i] = rand.N[uint8](255)
	}
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	rig.Check(encoder.Encode(&file, picture))
	return file.String()
}
