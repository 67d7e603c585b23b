#!/usr/bin/env bats
# What the gateway carries, for real clients that are given no flag.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
load credentials

@test "a streamed reply comes piece by piece" {
	run -0 with_key --timeout 60 "$ASK -N https://api.test/stream | { read -r first; echo \$first; $ASK https://api.test/seen; cat; }"
	assert_equal "$output" $'first\nsecond'
}

@test "one connection carries many requests, with or without a body" {
	run -0 with_key "$ASK -w '%{http_code}\n' https://api.test/{,seen,unchanged,} --next ${ASK#curl} -I -o /dev/null https://api.test/ --next ${ASK#curl} https://api.test/"
	assert_equal "$(xargs <<<"$output")" 'welcome 200 204 304 welcome 200 welcome'
	assert_equal "$(seen .port | uniq -c | awk '{ print $1 }')" 6
}

@test "large uploads arrive whole, with a length or in chunks, and so does a download" {
	head -c 50M /dev/urandom >large
	sum=$(sha256sum <large | cut -c-64)
	assert_equal "$(with_key "$ASK -T large https://api.test/upload; echo; $ASK -T - https://api.test/upload <large")" "$sum"$'\n'"$sum"
	assert_equal "$(seen '.headers["transfer-encoding"]' | xargs)" 'null chunked'
	assert_equal "$(with_key "$ASK https://api.test/zeros/200 | { sleep 0.3; cksum; }")" "$(head -c 50M /dev/zero | cksum)"
}

@test "a reply that the server cuts short does not look whole, and one without a length does" {
	run ! with_key "$ASK https://api.test/cut"
	assert_contains "$output" 'curl: ('
	run -0 with_key 'python3 -c "import os, urllib.request as r
print(r.urlopen(r.Request(\"https://api.test/unbounded\", headers={\"Authorization\": os.environ[\"TOKEN\"]})).read().decode())"'
	assert_equal "$output" 'all of it'
}

@test "a WebSocket carries both ways" {
	cat >talk.py <<-'END'
		import os, websocket
		talk = websocket.create_connection("wss://api.test/socket", header={"Authorization": "Bearer " + os.environ["TOKEN"]})
		for word in "one", "two":
		    talk.send(word)
		    print(talk.recv())
	END
	assert_equal "$(with_key 'python3 talk.py' | xargs)" 'ONE TWO'
}

@test "a client that has ended its half of a WebSocket still gets the rest" {
	cat >end.py <<-'END'
		import os, socket, websocket
		talk = websocket.create_connection("ws://api.test:8088/socket", header={"Authorization": os.environ["TOKEN"]})
		talk.sock.shutdown(socket.SHUT_WR)
		print(talk.sock.makefile("rb").read()[2:].decode())
	END
	assert_equal "$(with_key --set credential.api.host=http://api.test:8088 'python3 end.py')" bye
}

@test "Python's urllib, requests and httpx work, also with the strictest checks" {
	cat >get.py <<-'END'
		import os, ssl, urllib.request, httpx, requests
		url, headers = "https://api.test/", {"Authorization": "Bearer " + os.environ["TOKEN"]}
		context = ssl.create_default_context()
		context.verify_flags |= ssl.VERIFY_X509_STRICT
		print(urllib.request.urlopen(urllib.request.Request(url, headers=headers), context=context).read().decode())
		print(requests.get(url, headers=headers).text, httpx.get(url, headers=headers).text)
	END
	assert_equal "$(with_key 'python3 get.py' | xargs)" 'welcome welcome welcome'
}

@test "Node's fetch works, and keeps the roots that the user gave it" {
	echo 'for (const host of ["api", "other"]) console.log(await (await fetch(`https://${host}.test/`, { headers: { authorization: process.env.TOKEN } })).text())' >get.mjs
	assert_equal "$(NODE_EXTRA_CA_CERTS=$WORLD/ca.pem with_key -e NODE_EXTRA_CA_CERTS --allow other.test 'node --no-warnings get.mjs' | xargs)" 'welcome who?'
}

@test "Go works" {
	cat >get.go <<-'END'
		package main
		import ("io"; "net/http"; "os")
		func main() {
			request, _ := http.NewRequest("GET", "https://api.test/", nil)
			request.Header.Set("Authorization", os.Getenv("TOKEN"))
			response, fault := http.DefaultClient.Do(request)
			if fault != nil { panic(fault) }
			io.Copy(os.Stdout, response.Body)
		}
	END
	CGO_ENABLED=0 go build get.go
	assert_equal "$(with_key ./get)" welcome
}

@test "Java works, and still trusts the host's roots" {
	cat >Get.java <<-'END'
		import java.net.http.*;
		class Get {
			public static void main(String[] urls) throws Exception {
				for (String url : urls)
					System.out.print(HttpClient.newHttpClient().send(
						HttpRequest.newBuilder(java.net.URI.create(url)).header("Authorization", System.getenv("TOKEN")).build(),
						HttpResponse.BodyHandlers.ofString()).body());
			}
		}
	END
	run -0 --separate-stderr with_key --allow other.test --set credential.api.host=http://plain.test:8088 \
		'java Get.java https://api.test/ https://other.test/ http://plain.test:8088/
		keytool -list -keystore /.pinwrap/trust/bundle.jks -storepass changeit >/dev/null'
	assert_equal "$(xargs <<<"$output")" 'welcome who? welcome'
}

@test "with the profile github, git pushes to a remote that says SSH, and gh asks the API but adds no key" {
	git init -q --bare -b main "$WORLD/repositories/one.git"
	git init -q -b main
	head -c 3M /dev/urandom >large
	git add large
	git -c user.name=T -c user.email=t@example.org commit -qm first
	git remote add origin git@github.com:repositories/one.git
	export GH_TOKEN=$KEY
	pinwrap run -p github -- git push -q origin main
	assert_equal "$(git -C "$WORLD/repositories/one.git" rev-parse main)" "$(git rev-parse main)"
	assert_equal "$(pinwrap run -p github -- gh api user)" welcome
	assert_equal "$(pinwrap run -p github -- gh api repos/me/keys/pulls)" welcome
	for path in user/keys repos/me/one/keys repos/me/one/actions/runners/registration-token; do
		run ! pinwrap run -p github -- gh api -X POST "$path"
		assert_contains "$output" "[credential github] is not for POST /$path"
	done
}

@test "it goes through the user's proxy" {
	printf '%s\n' 'Port 3128' 'Listen 127.0.0.1' 'ConnectPort 443' "LogFile \"$WORLD/proxy.log\"" 'LogLevel Connect' >"$WORLD/proxy.conf"
	world_serve 3128 tinyproxy -d -c "$WORLD/proxy.conf"
	assert_equal "$(https_proxy=http://localhost:3128 with_key "$ASK https://api.test/")" welcome
	eventually grep -q 'CONNECT api.test:443' "$WORLD/proxy.log"
}

@test "200 connections at once are all served" {
	# curl reads its roots anew for each. Under emulation, all of them outlast the handshake's limit.
	run -0 with_key "$ASK --cacert \$NODE_EXTRA_CA_CERTS --parallel --parallel-immediate --parallel-max 200 --no-progress-meter 'https://api.test/n[1-600]' | uniq -c"
	assert_equal "$(xargs <<<"$output")" '600 welcome'
}

@test "it works in an image, and with the mounts spelled out" {
	load image
	make_image "$T/image"
	assert_contains "$(pinwrap run -p "$T/api.ini" --root "$T/image" sh -c 'head -1 "$SSL_CERT_FILE"')" 'BEGIN CERTIFICATE'
	assert_equal "$(PINWRAP_MOUNTS=bwrap with_key "$ASK https://api.test/")" welcome
}
