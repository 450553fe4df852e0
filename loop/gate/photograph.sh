# Opens the project's page in a browser, and saves a picture of it.
# It is given $start (a command, or empty for a plain file), $page, $picture, $browser and, as arguments, its flags.
scratch=$(mktemp -d) || exit

listens() { [ -n "$1" ] && (: <"/dev/tcp/localhost/$1") 2>/dev/null; }

# A server takes its port from $PORT, or prints its address.
port_in_use() {
	printed=$(grep -aoE 'http://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):[0-9]+' "$scratch/server.log" | head -n 1)
	for port in "$PORT" "${printed##*:}"; do
		listens "$port" && return
	done
	return 1
}

url=file://$PWD/$page
if [ -n "$start" ]; then
	: >"$scratch/server.log"
	NO_COLOR=1 BROWSER=none PYTHONUNBUFFERED=1 bash -c "$start" >"$scratch/server.log" 2>&1 &
	server=$!
	until port_in_use; do
		if [ "$SECONDS" -ge 60 ] || ! kill -0 "$server" 2>/dev/null; then
			cat "$scratch/server.log"
			echo "the start command serves no page"
			exit 1
		fi
		sleep 0.2
	done
	url=http://localhost:$port/$page
fi

# The browser puts a socket in its temp folder, and a socket's path must be short.
cd "$scratch" || exit
export TMPDIR=. HOME=$scratch XDG_CONFIG_HOME=$scratch XDG_CACHE_HOME=$scratch
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:
"$browser" "$@" --user-data-dir="$scratch/profile" --screenshot="$picture" "$url"
