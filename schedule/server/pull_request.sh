state=$(oac-guard status --json | grep -o '"state":"[a-z]*"' | head -n 1)
case $state in
  '"state":"running"' | '"state":"waiting"' | '') exit 0 ;;
  '"state":"complete"') draft=false ;;
  *) draft=true ;;
esac
oac-guard report | head -c 60000 >"$OAC_VOLUME/report.md"
cat "$OAC_VOLUME/report.md" >>"$GITHUB_STEP_SUMMARY"
if [ "$work" != "$(git rev-parse HEAD)" ] && [ -z "$(gh pr list --head "$branch" --state all --json number --jq '.[].number')" ]; then
  gh pr create --head "$branch" --base "$base" --draft="$draft" --title "$(sed -n '1s/^# //p' "$OAC_VOLUME/report.md")" \
    --body-file "$OAC_VOLUME/report.md"
fi
gh workflow disable "$GITHUB_WORKFLOW"
