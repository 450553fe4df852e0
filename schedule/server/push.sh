cd "$OAC_VOLUME/checkout"
work=$(git for-each-ref --count=1 --format='%(objectname)' refs/heads/oac/)
[ -z "$work" ] || with_login git push --quiet origin "$work:refs/heads/$branch"
