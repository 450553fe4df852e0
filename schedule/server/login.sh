token=${GIT_TOKEN:-}
unset GIT_TOKEN
with_login() {
  [ -n "$token" ] || { "$@"; return; }
  GIT_TOKEN=$token GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.helper \
    GIT_CONFIG_VALUE_0="!f() { echo username=x-access-token; echo password=\$GIT_TOKEN; }; f" "$@"
}
