package server

import (
	"cmp"
	"fmt"
	"strings"
)

// ownImage can only be one that the owner has built: no registry serves the name.
const ownImage = "localhost/oac-guard"

// cronJob is filled in by renderCronJob. With OnRootMismatch, the modes of the files on the volume are set only once.
const cronJob = `# A run of oac-guard in a cluster. See "On a server" in docs/scheduling.md.
# The image needs oac-guard, git, the agent's client and the project's tools.
# The Secret "oac-guard" holds: {secret names}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {name}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {name}
spec:
  schedule: "{cron}"
  timeZone: {zone}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          volumes:
            - name: run
              persistentVolumeClaim: {claimName: {name}}
          containers:
            - name: oac-guard
              image: "{image}"
              imagePullPolicy: IfNotPresent
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: run, mountPath: /volume}
              env:
                - {name: OAC_VOLUME, value: /volume}
                - {name: HOME, value: /volume/home}
{secrets}
              command:
                - sh
                - -c
                - |
{script}
`

func renderCronJob(job Job) string {
	required := job.Secrets
	if job.Repository == "" {
		required = append([]string{"OAC_REPOSITORY"}, required...)
	}
	var secrets string
	for _, name := range required {
		secrets += secretVariable(name, false)
	}
	secrets += secretVariable("GIT_TOKEN", true)
	// The work is pushed also when the run needs its owner.
	script := prelude + loginScript + job.source() + job.target() + "mkdir -p \"$HOME\"\n" + cloneScript +
		"status=0\n" + job.tickScript() + " || status=$?\n" + pushScript + "exit $status"
	return strings.NewReplacer(
		"{name}", "oac-guard-"+job.Name,
		"{cron}", job.Cron,
		"{zone}", fmt.Sprintf("%q", cmp.Or(job.Zone, "Etc/UTC")),
		"{image}", cmp.Or(job.Image, ownImage),
		"{secret names}", strings.Join(append(required, "GIT_TOKEN (to clone and push)"), ", "),
		"{secrets}", indent(16, secrets),
		"{script}", indent(18, script),
	).Replace(cronJob)
}

func secretVariable(name string, optional bool) string {
	const shape = "- name: %[1]q\n  valueFrom: {secretKeyRef: {name: oac-guard, key: %[1]q, optional: %[2]t}}\n"
	return fmt.Sprintf(shape, name, optional)
}
