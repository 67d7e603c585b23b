#!/usr/bin/env bats
# Real work, under the default profile and its filter.
# shellcheck disable=SC2016 # the programs inside expand their own variables
load helpers
load mounts

# same_inside COMMAND...: it succeeds, and prints what it prints on the host.
same_inside() {
	local outside within
	outside=$("$@") && within=$(pinwrap run "$@") && assert_equal "$within" "$outside"
}

write_crash() {
	cat >crash.c <<-'EOF'
		#include <stdlib.h>
		static int peek(int *cell) { return *cell; }
		int main(int argc, char **argv)
		{
			int *cell = calloc(1, sizeof(*cell));
			if (argc == 2)
				free(cell);
			return peek(argc == 3 ? NULL : cell);
		}
	EOF
}

@test "make builds a program with cc, side by side, and runs its test" {
	echo 'int answer(void) { return 42; }' >answer.c
	printf '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%%d", answer()); }\n' >main.c
	printf 'test: main\n\t./main >result\nmain: main.o answer.o\n' >Makefile
	pinwrap run make -j2 test
	assert_equal "$(<result) $(./main)" '42 42'
}

@test "Python's asyncio wakes from a thread, runs children and serves on loopback" {
	run -0 pinwrap run python3 - <<-'EOF'
		import asyncio
		async def greet(reader, writer):
		    writer.write(b"served")
		    writer.close()
		async def main():
		    woken = await asyncio.to_thread(lambda: "woken")
		    child = await asyncio.create_subprocess_exec("printf", "child", stdout=-1)
		    server = await asyncio.start_server(greet, "127.0.0.1", 8000)
		    reader, _ = await asyncio.open_connection("localhost", 8000)
		    print(woken, (await child.communicate())[0].decode(), (await reader.read()).decode())
		asyncio.run(main())
	EOF
	assert_equal "$output" 'woken child served'
}

@test "Python's multiprocessing works by each start method, with shared memory" {
	cat >pool.py <<-'EOF'
		import multiprocessing
		from multiprocessing.shared_memory import SharedMemory
		if __name__ == "__main__":
		    for method in "fork", "spawn", "forkserver":
		        with multiprocessing.get_context(method).Pool(2) as pool:
		            print(sum(pool.map(abs, range(-4, 0))), end=" ")
		    SharedMemory(create=True, size=4096).unlink()
	EOF
	assert_equal "$(pinwrap run python3 pool.py 2>&1)" '10 10 10 '
}

@test "a venv is made inside, with pip, and works in the next run and on the host" {
	pinwrap run python3 -m venv venv
	same_inside venv/bin/python -c 'import pip, sys; print(sys.prefix, pip.__version__)'
}

@test "Python trusts the host's certificates" {
	local count='import ssl; print(len(ssl.create_default_context().get_ca_certs()))'
	(($(python3 -c "$count") > 10))
	same_inside python3 -c "$count"
}

@test "npm installs a package, runs its script, and tests with node's workers and children" {
	mkdir dependency
	echo '{"name": "dependency", "version": "1.0.0", "scripts": {"postinstall": "touch built"}}' \
		>dependency/package.json
	echo 'module.exports = 42' >dependency/index.js
	echo '{"name": "project", "scripts": {"test": "node test.js"}}' >package.json
	cat >test.js <<-'EOF'
		const { Worker } = require("worker_threads");
		new Worker('require("worker_threads").parentPort.postMessage("worker")', { eval: true })
			.on("message", async word => console.log(word, require("dependency"),
				require("child_process").execSync("printf child").toString(),
				(await require("fs/promises").readdir("node_modules/dependency")).includes("built")));
	EOF
	run -0 inside 'npm pack --silent ./dependency >/dev/null &&
		npm install --silent --offline ./dependency-1.0.0.tgz && npm test --silent'
	assert_equal "$output" 'worker 42 child true'
}

@test "java compiles and runs, with the host's time zone and certificates" {
	cat >Facts.java <<-'EOF'
		import javax.net.ssl.*;
		class Facts {
			public static void main(String[] arguments) throws Exception {
				var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
				trust.init((java.security.KeyStore) null);
				System.out.println(java.time.ZoneId.systemDefault() + " "
					+ ((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers().length + " "
					+ new ProcessBuilder("true").start().waitFor());
			}
		}
	EOF
	pinwrap run javac Facts.java
	same_inside java Facts
}

@test "gdb stops a child at a breakpoint and at a crash" {
	write_crash
	pinwrap run cc -g -w -o crash crash.c
	run -0 pinwrap run gdb -batch -ex 'break main' -ex run -ex 'print argc' -ex continue \
		-ex backtrace --args ./crash null pointer
	assert_contains "$output" '$1 = 3'
	assert_contains "$output" SIGSEGV
	assert_contains "$output" 'peek (cell=0x0)'
}

@test "strace follows a child and its children" {
	run -0 pinwrap run strace -f -e trace=execve sh -c '/usr/bin/env true; :'
	assert_contains "$output" 'execve("/usr/bin/env", ["/usr/bin/env", "true"]'
}

@test "a program built with AddressSanitizer runs, and reports a fault and a leak" {
	write_crash
	echo 'int main(void) { for (int i = 0; i < 100; i++) __builtin_malloc(8); }' >leak.c
	echo 'int main(void) { return 0; }' >sound.c
	pinwrap run make CFLAGS='-g -w -fsanitize=address' crash leak sound
	pinwrap run ./sound
	run -1 pinwrap run ./crash freed
	assert_contains "$output" heap-use-after-free
	run -1 pinwrap run ./leak
	assert_contains "$output" 'detected memory leaks'
}

@test "an interactive bash edits lines, completes names and runs jobs without complaint" {
	touch long-file-name
	python3 "$REPO/tests/tools/converse.py" <<-'EOF'
		line pinwrap run -e PS1=in""side: -e INPUTRC=/dev/null bash --norc; echo status $?
		see inside:
		line echo $- | tr -cd im; echo " flags"
		see im flags
		keys ls -s long-\t\r
		see 0 long-file-name
		line sleep 100 & kill %1; wait %1; echo ended $?
		see ended 143
		line exit 3
		see status 3
	EOF
}

@test "links through /etc/alternatives, the user's name and ssh's configuration work" {
	same_inside awk 'BEGIN { print 6 * 7 }'
	same_inside cc -dumpversion
	same_inside whoami
	same_inside id -gn
	assert_contains "$(pinwrap run ssh -G example </dev/null 2>&1)" 'hostname example'
}

@test "the clock shows the host's zone, or the one in TZ" {
	same_inside date -d @0 '+%H %Z'
	assert_equal "$(TZ=Asia/Tokyo pinwrap run date -d @0 '+%H %Z')" '09 JST'
}

@test "mktemp works, whatever the host's TMPDIR" {
	mkdir "$T/scratch"
	assert_contains "$(TMPDIR=$T/scratch pinwrap run mktemp)" /tmp/tmp.
	assert_equal "$(ls -A "$T/scratch")" ''
}

@test "resolv.conf, localtime and the CA bundle work when they are links on the host" {
	mkdir -p "$T"/{etc/ssl/certs,elsewhere}
	echo 'nameserver 192.0.2.1' >"$T/elsewhere/resolv.conf"
	echo bundle >"$T/etc/ssl/certs/bundle.pem"
	cp /etc/{passwd,group} "$T/etc"
	ln -s "$T/elsewhere/resolv.conf" "$T/etc/resolv.conf"
	ln -s /usr/share/zoneinfo/Asia/Tokyo "$T/etc/localtime"
	ln -s certs/bundle.pem "$T/etc/ssl/cert.pem"
	unset TZ
	run -0 bwrap --dev-bind / / --unshare-user --uid 1000 --unshare-net --bind "$T/etc" /etc \
		pinwrap run --net host sh -c 'cat /etc/resolv.conf /etc/ssl/cert.pem; date +%Z'
	assert_equal "$output" $'nameserver 192.0.2.1\nbundle\nJST'
}
