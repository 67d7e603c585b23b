#!/usr/bin/env bats
# Real clients through the allowlist, and the allowlist through a real proxy.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load helpers
load world

setup_file() {
	PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
	world_start "$BATS_FILE_TMPDIR"
	world_certify api.test other.test registry.test
	mkdir "$WORLD/www"
	echo hello >"$WORLD/www/index.html"
	world_serve 443 python3 "$FIXTURES/web.py" "$WORLD"
	cat >"$WORLD/proxy.conf" <<-END
		Port 3128
		Listen 127.0.0.1
		BasicAuth user pass.word
		ConnectPort 443
		LogFile "$WORLD/proxy.log"
		LogLevel Connect
	END
	world_serve 3128 tinyproxy -d -c "$WORLD/proxy.conf"
}

teardown_file() { world_stop; }

setup() {
	common_setup
	world_join
	cp "$WORLD/ca.pem" .
	: >"$WORLD/proxy.log"
	PROXY=http://user:pass%2Eword@localhost:3128
}

# obeys COMMAND...: given a URL, it prints the page of an allowed host and fails on another.
obeys() {
	run -0 --separate-stderr pinwrap run --allow api.test -- "$@" https://api.test/
	assert_equal "$output" hello
	assert_lacks "$stderr" pinwrap:
	run ! pinwrap run --allow api.test -- "$@" https://other.test/
	assert_contains "$output" "--allow other.test"
}

@test "curl obeys, and checks the server's own certificate" {
	obeys curl -sS --cacert ca.pem
	run -60 pinwrap run --allow api.test -- curl -s https://api.test/
}

@test "Python obeys" {
	obeys env SSL_CERT_FILE=ca.pem python3 -c \
		'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())'
}

@test "Node's fetch obeys, and its own resolver gets answers" {
	obeys env NODE_EXTRA_CA_CERTS=ca.pem node -e \
		'fetch(process.argv[1]).then(r => r.text()).then(console.log)'
	run pinwrap run --allow api.test -- node -e 'dns.promises.resolve4("api.test").then(console.log)'
	assert_contains "$output" 127.77.
}

@test "Java obeys" {
	keytool -importcert -noprompt -file ca.pem -keystore trust -storepass secret 2>/dev/null
	cat >Get.java <<-'END'
		class Get {
			public static void main(String[] arguments) throws Exception {
				java.net.URI.create(arguments[0]).toURL().openStream().transferTo(System.out);
			}
		}
	END
	javac Get.java
	obeys java -Djavax.net.ssl.trustStore=trust -Djavax.net.ssl.trustStorePassword=secret Get
}

@test "git clones over ssh from an allowed port" {
	command -v sshd >/dev/null || skip "no sshd"
	git init -q "$T/origin"
	git -C "$T/origin" -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m first
	ssh-keygen -qt ed25519 -N '' -f "$T/host"
	ssh-keygen -qt ed25519 -N '' -f key
	echo "git.test $(cat "$T/host.pub")" >known
	echo "git:x:1000:1000::$T:/bin/sh" >"$T/passwd"
	printf '%s\n' "HostKey $T/host" "AuthorizedKeysFile $PWD/key.pub" 'StrictModes no' >"$T/sshd"
	# As an ordinary user, sshd needs no directory and no account of its own.
	world_serve 22 socat TCP-LISTEN:22,fork,reuseaddr "EXEC:bwrap --unshare-user --uid 1000 \
--gid 1000 --dev-bind / / --ro-bind $T/passwd /etc/passwd $(command -v sshd) -ief $T/sshd"
	clone=(-e 'GIT_SSH_COMMAND=ssh -i key -o UserKnownHostsFile=known -o BatchMode=yes' --
		git clone -q "git@git.test:$T/origin" copy)
	run ! pinwrap run --allow git.test "${clone[@]}"
	assert_contains "$output" "--allow git.test:22"
	pinwrap run --allow git.test:22 "${clone[@]}"
	assert_equal "$(git -C copy log --format=%s)" first
}

@test "npm installs from the registry whose URL is allowed, and its scripts reach nothing else" {
	mkdir "$T/package"
	echo 'module.exports = "installed"' >"$T/package/index.js"
	manifest='"name": "left", "version": "1.0.0", "scripts": {"postinstall": "curl -s other.test || true"}'
	echo "{$manifest}" >"$T/package/package.json"
	tar -czf "$WORLD/www/left.tgz" -C "$T" package
	echo "{\"name\": \"left\", \"dist-tags\": {\"latest\": \"1.0.0\"}, \"versions\": {\"1.0.0\":
		{$manifest, \"dist\": {\"tarball\": \"https://registry.test/left.tgz\"}}}}" >"$WORLD/www/left"
	printf '%s\n' registry=https://registry.test/ cafile=ca.pem audit=false >.npmrc
	echo '{"dependencies": {"left": "1"}}' >package.json
	unset "${!npm_config_@}" "${!NPM_CONFIG_@}"
	run -0 pinwrap run -p node --allow "$(world npm config get registry)" -- npm install
	assert_equal "$(grep pinwrap: <<<"$output" | awk '{ print $NF }')" other.test
	assert_equal "$(node -p 'require("left")')" installed

	# The user's own .npmrc stays out, but the lock file has the addresses.
	rm -r node_modules
	mv .npmrc ~
	ci=(run -p node --allow "$(world npm config get registry)" -e NPM_CONFIG_CAFILE=ca.pem)
	pinwrap "${ci[@]}" -- npm ci --no-audit
	assert_equal "$(node -p 'require("left")')" installed
	rm -r node_modules package-lock.json
	pinwrap "${ci[@]}" -e NPM_CONFIG_REGISTRY=https://registry.test/ -- npm install --no-audit
	assert_equal "$(node -p 'require("left")')" installed
}

@test "connections go through https_proxy, which gets the name and the password" {
	for variable in https_proxy HTTPS_PROXY; do
		: >"$WORLD/proxy.log"
		run world env "$variable=$PROXY" pinwrap run --allow api.test -- \
			sh -c 'curl -s --cacert ca.pem https://api.test/; env | grep -ci proxy'
		assert_equal "$output" $'hello\n0'
		assert_contains "$(cat "$WORLD/proxy.log")" "CONNECT api.test:443"
	done
}

@test "the proxy resolves the name, and hears of no other" {
	: >"$WORLD/queries"
	https_proxy=127.0.0.1:7005 run pinwrap run --allow missing.test:22 -- \
		sh -c 'socat -u TCP:missing.test:22 -; curl -s other.test'
	assert_equal "${lines[0]}" greeting
	assert_contains "${lines[1]}" "--allow other.test"
	assert_equal "$(cat "$WORLD/queries")" ""
}

@test "no_proxy and localhost go around the proxy" {
	https_proxy=$PROXY no_proxy='example.test, .api.test' run pinwrap run --allow api.test \
		--forward 8080 -- curl -s --cacert ca.pem https://api.test/ localhost:8080
	assert_equal "$output" $'hello\nreached 127.0.0.1 8080'
	assert_equal "$(cat "$WORLD/proxy.log")" ""
}

@test "when the proxy refuses or is down, nothing goes around it" {
	get=(run --allow api.test -- curl -s api.test)
	https_proxy=$PROXY run ! pinwrap "${get[@]}"
	[[ $output == *"could not reach api.test:80: https_proxy: HTTP/1."?" 403"* ]]
	https_proxy=localhost:3128 run ! pinwrap "${get[@]}"
	[[ $output == *"https_proxy: HTTP/1."?" 407"* ]]
	https_proxy=localhost:3129 run ! pinwrap "${get[@]}"
	assert_contains "$output" "https_proxy: Connection refused"
}

@test "a proxy that can't be used fails only the connections that need it, without showing its password" {
	for proxy in {socks5,https}://user:secret@localhost:1080 'http://user:secret@'; do
		https_proxy=$proxy run ! pinwrap run --allow api.test -- curl -s --cacert ca.pem https://api.test/
		assert_contains "$output" 'could not reach api.test:443: https_proxy: it is not of the form http://'
		assert_lacks "$output" secret
		https_proxy=$proxy no_proxy=api.test run -0 pinwrap run --allow api.test -- curl -s --cacert ca.pem https://api.test/
		assert_equal "$output" hello
	done
}
