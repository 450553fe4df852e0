#!/bin/sh
# The scenarios' agent. It notes each call and its brief in $OUT, then runs the first script in $PLAY that fits.
# With none, a builder writes a file named after its unit, and a reviewer approves.
# As with a real agent, a command that fails is no crash; for that, a script exits itself.
role=${OAC_ROLE%%:*} name=${OAC_ROLE#*:}
cat >"$OUT/$name.$OAC_UNIT.$OAC_ATTEMPT"
echo "$OAC_ROLE $OAC_UNIT $OAC_ATTEMPT" >>"$OUT/calls"

approve() { echo '{"summary": "fine", "findings": []}'; }
object() { echo "{\"summary\": \"not fine\", \"findings\": [{\"severity\": \"$1\", \"message\": \"$2\"}]}"; }
await() { until [ -e "$OUT/$1" ]; do sleep 0.02; done; }

if [ "$role" = build ]; then
	scripts="$OAC_UNIT.$OAC_ATTEMPT $OAC_UNIT $SCRIPT build"
else
	scripts="$name.$OAC_ATTEMPT $name $role.$OAC_ATTEMPT $role"
fi
for script in $scripts; do
	if [ -f "$PLAY/$script" ]; then
		. "$PLAY/$script"
		exit 0
	fi
done
if [ "$role" = build ]; then echo "$OAC_UNIT" >"$OAC_UNIT.txt"; else approve; fi
