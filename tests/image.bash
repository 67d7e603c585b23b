# Small images for the tests, made of busybox.

# make_image DIRECTORY: laid out as Debian is, with links for /bin and /var/run.
make_image() {
	local busybox library applet
	busybox=$(command -v busybox)
	mkdir -p "$1"/{usr/bin,etc,run,var,root,opt}
	ln -s usr/bin "$1/bin"
	ln -s /run "$1/var/run"
	cp "$busybox" "$1/usr/bin/busybox"
	for library in $(ldd "$busybox" 2>/dev/null | grep -o '/[^ ]*'); do
		install -D "$library" "$1$library"
	done
	for applet in $("$busybox" --list); do
		[[ $applet == busybox ]] || ln -s /bin/busybox "$1/usr/bin/$applet"
	done
	printf '%s\n' 'root:x:0:0:root:/root:/bin/sh' 'service:x:77:77::/:/bin/sh' >"$1/etc/passwd"
	printf '%s\n' 'root:x:0:' 'service:x:77:' >"$1/etc/group"
	echo 'ID=test' >"$1/etc/os-release"
}

# listing DIRECTORY: each entry with its type, mode, size and time of change.
listing() { find "$1" -printf '%P %y %m %s %C@\n' | sort; }
