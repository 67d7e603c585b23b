#!/usr/bin/env bats
# A real Debian tree, as the emulated root.
# shellcheck disable=SC2016 # scripts for the sandbox

load ../helpers
load ../image
load ../named

# unpack DIRECTORY: as docs/images.md has it.
unpack() {
	mkdir -p "$1"
	tar -x --no-same-owner --anchored --exclude='dev/*' --exclude='./dev/*' -f "$PINWRAP_DEBIAN/root.tar" -C "$1"
	echo 'deb [trusted=yes] file:/repository ./' >"$1/etc/apt/sources.list"
}

setup_file() {
	export IMAGE=$BATS_FILE_TMPDIR/debian
	unpack "$IMAGE"
	listing "$IMAGE" >"$BATS_FILE_TMPDIR/before"
}

FLAGS=(--as-root --ro "$PINWRAP_DEBIAN/repository:/repository" -e DEBIAN_FRONTEND=noninteractive)

# as_root [OPTIONS...] SCRIPT
as_root() { pinwrap run --root "$IMAGE" "${FLAGS[@]}" "${@:1:$#-1}" bash -ec "${!#}"; }

@test "dpkg installs a package from the workspace" {
	cp "$PINWRAP_DEBIAN"/repository/hello_*.deb hello.deb
	run -0 pinwrap run --root "$IMAGE" --as-root -- sh -c 'dpkg -i hello.deb && hello'
	assert_equal "${lines[-1]}" 'Hello, world!'
}

@test "apt-get installs redis-server and cron, and both start" {
	start --root "$IMAGE" "${FLAGS[@]}" -p system --memory 2G
	in_box 'apt-get update && apt-get install -y redis-server cron && ! dpkg --audit | grep .'
	in_box 'service redis-server restart && service cron restart' </dev/null >"$T/log" 2>&1
	eventually in_box 'redis-cli ping | grep -x PONG'
	in_box 'echo "* * * * * true" | crontab - && crontab -l && service cron status'
}

@test "nginx serves port 80 beside an allowlist" {
	run -0 as_root --allow a.test 'apt-get update && apt-get install -y nginx-light
		service nginx restart
		python3 -c "import urllib.request as u; print(u.urlopen(\"http://localhost\").status)"'
	assert_equal "${lines[-1]}" 200
}

@test "pip installs into the system" {
	mkdir package
	echo 'from setuptools import setup; setup(name="greeting", py_modules=["greeting"])' >package/setup.py
	echo 'print("installed")' >package/greeting.py
	run -0 as_root 'pip install --break-system-packages --no-index --no-build-isolation ./package
		cd / && python3 -c "import greeting; print(greeting.__file__)"'
	assert_equal "${lines[-2]}" installed
	assert_contains "${lines[-1]}" /usr/local/lib/
}

@test "useradd, su and tar with foreign owners succeed" {
	touch file
	tar -cf foreign.tar --owner=77 --group=78 file
	run -0 as_root 'useradd -m builder; su builder -c "echo \$HOME"; tar -xf foreign.tar -C /opt; ls /opt'
	assert_equal "$output" $'/home/builder\nfile'
}

@test "git commits in the workspace, as you and as root" {
	git init -q
	git config --global user.name Tester
	git config --global user.email tester@example.test
	pinwrap run --root "$IMAGE" git commit -q --allow-empty -m you
	as_root 'git commit -q --allow-empty -m root'
	assert_equal "$(git log --format='%an %s')" $'Tester root\nTester you'
}

@test "an image that was set up with mode rw has the packages in later runs" {
	unpack "$T/task"
	pinwrap run --root "$T/task" "${FLAGS[@]}" --set system.mode=rw -- \
		sh -c 'apt-get update && apt-get install -y hello redis-server'
	run -0 pinwrap run --root "$T/task" --set system.mode=ro sh -c 'hello; id -un redis'
	assert_equal "$output" $'Hello, world!\nredis'
}

@test "all those runs have left the shared image as it was" {
	listing "$IMAGE" | diff "$BATS_FILE_TMPDIR/before" -
}
