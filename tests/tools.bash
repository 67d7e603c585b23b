# For tests that lay out a home as an installer does.

# put FILE [TEXT]
put() {
	mkdir -p "$(dirname "$1")"
	echo "${2-content}" >"$1"
}

# tool FILE SCRIPT
tool() {
	put "$1" $'#!/bin/sh\n'"$2"
	chmod +x "$1"
}
