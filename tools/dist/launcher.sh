#!/bin/sh
# Starts the program that fits this machine. Hooks and timers are given that program's own path, so they need neither
# this script nor Node.
self=$0
while [ -L "$self" ]; do
	link=$(readlink "$self")
	case $link in
	/*) self=$link ;;
	*) self=$(dirname "$self")/$link ;;
	esac
done
case $(uname -sm) in
'Linux x86_64') machine=linux-amd64 ;;
'Linux aarch64' | 'Linux arm64') machine=linux-arm64 ;;
'Darwin x86_64') machine=darwin-amd64 ;;
'Darwin arm64') machine=darwin-arm64 ;;
*)
	echo "oac-guard: there is no program for $(uname -sm); build one from the source with make install" >&2
	exit 1
	;;
esac
exec "$(dirname "$self")/$machine/oac-guard" "$@"
