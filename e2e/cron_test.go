//go:build e2e && linux

package e2e

import (
	"os"
	"testing"

	"oac-guard/e2e/model"
)

// underCron starts Debian's daemon with spool folders that only this test sees, and waits until the entry has gone.
const underCron = `
for folder in /var/spool/cron/crontabs /etc/cron.d /run; do mount -t tmpfs -o mode=755 none $folder; done
chmod 1730 /var/spool/cron/crontabs
mount --bind /dev/null /etc/crontab
printf '# mine\n0 5 1 1 * true\n' | tee "$HOME/before" | crontab -
oac-guard run PLAN.md --yes --schedule --env ANTHROPIC_API_KEY --with cron --cron '* * * * *'
crontab -l | grep oac-guard
/usr/sbin/cron -f &
daemon=$!
trap 'kill $daemon' EXIT
for second in $(seq 150); do crontab -l | cmp -s - "$HOME/before" && exit; sleep 1; done
exit 1`

func TestCronDrivesAPlanToItsEnd(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the cron daemon needs root")
	}
	t.Parallel()
	m := newMachine(t)
	m.needs("/usr/sbin/cron", "crontab", "unshare")
	m.script(reviewers(), builder("A", model.Write("a.txt", "a")), builder("B", model.Write("b.txt", "b")))
	m.commit("PLAN.md", twoUnits)
	m.must("unshare", "--mount", "sh", "-ec", underCron)
	m.wantStatus("run.state", `"complete"`)
}
