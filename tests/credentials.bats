#!/usr/bin/env bats
# [credential NAME]: where the value goes, and where it does not.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
load credentials
load runs

# turned_away REASON STATUS [OPTION...] SCRIPT: the client is told, the server gets nothing, and it is listed.
turned_away() {
	: >"$WORLD/requests"
	run --separate-stderr with_key --report "$T/report" "${@:3}"
	assert_contains "$output" "HTTP/1.1 $2 "
	assert_contains "$output" 'pinwrap refused this request: '
	assert_contains "$stderr" 'pinwrap: network: refused a request to '
	assert_equal "$(jq -r '.network_denied[].reason' "$T/report")$(seen .)" "$1"
	assert_lacks "$output$stderr$(<"$T/report")" "$KEY"
}

# raw TEXT: a script that sends just those bytes, with printf's escapes and $TOKEN.
raw() { echo "printf \"$1\" | openssl s_client -quiet -verify_quiet -verify_return_error -connect api.test:443"; }

gateway_of() { pgrep -P "$1" -f pinwrap-gateway; }

@test "the key works, and inside there is only its placeholder" {
	run -0 with_key "echo \$TOKEN; $ASK https://api.test/"
	assert_equal "$output" $'pinwrap-placeholder-api\nwelcome'
	assert_equal "$(seen .headers.authorization)" "Bearer $KEY"
}

@test "no variable, process or file of the sandbox has the value, though the policy keeps them all" {
	local search='{ env; cat /proc/*/environ /proc/*/cmdline; grep -rs "" /.pinwrap "$HOME" /tmp /etc; true; } 2>&1 | tr "\0" "\n"'
	export COPY="Bearer $KEY"
	printf '%s\n' '[env]' 'set = OTHER=$TOKEN' >>"$T/api.ini"
	run -0 with_key -e '*' "$search"
	assert_contains "$output" 'COPY=Bearer pinwrap-placeholder-api'
	assert_contains "$output" 'OTHER=pinwrap-placeholder-api'
	assert_lacks "$output" "$KEY"
	assert_lacks "$output" 'PRIVATE KEY'
	assert_contains "$(pinwrap run -e '*' sh -c "$search")" "$KEY"
}

@test "nor does a variable that exec brings" {
	pinwrap start box --parent $$ -p "$T/api.ini"
	COPY="Bearer $KEY" run -0 pinwrap exec -e 'COP*' -e "OTHER=$KEY" box printenv COPY OTHER
	assert_equal "$output" $'Bearer pinwrap-placeholder-api\npinwrap-placeholder-api'
	pinwrap stop box
}

@test "explain, check and the report don't have it, and what explain prints is the same policy" {
	printf '%s\n' 'header = X-Api-Key' 'paths = get /v1/*' 'except = /v1/keys' 'host,private = http://localhost:8080' \
		'[env]' 'set = OTHER=$TOKEN' >>"$T/api.ini"
	with_key --report "$T/report" true
	pinwrap explain -p "$T/api.ini" >"$T/explained.ini"
	assert_lacks "$(cat "$T/report" "$T/explained.ini" && pinwrap explain --argv -p "$T/api.ini" && pinwrap check --json -p "$T/api.ini")" "$KEY"
	section() { sed -n '/^.credential/,$ s/ *#.*//p' | xargs; }
	assert_equal "$(section <"$T/explained.ini")" \
		'env = TOKEN host = api.test:443 host,private = http://localhost:8080 header = X-Api-Key paths = GET /v1/* except = /v1/keys'
	assert_equal "$(pinwrap explain -p "$T/explained.ini" | section)" "$(section <"$T/explained.ini")"
}

@test "on the host only the gateway keeps it, which is confined, leaves no core file and ends with pinwrap" {
	pinwrap start box --parent $$ -p "$T/api.ini"
	owner=$(pinwrap ps --json | jq '.[0].pid')
	gateway=$(gateway_of "$owner")
	assert_equal "$(pinwrap exec -e TOKEN box sh -c "echo \$TOKEN; $ASK https://api.test/" | xargs)" 'pinwrap-placeholder-api welcome'
	assert_lacks "$(cat /proc/{"$owner","$gateway"}/cmdline "/proc/$owner/environ" | tr '\0' ' ')" "$KEY"
	assert_equal "$(grep -E '^(Seccomp|CapEff|NoNewPrivs):' "/proc/$gateway/status" | xargs)" \
		'CapEff: 0000000000000000 NoNewPrivs: 1 Seccomp: 2'
	assert_contains "$(grep core "/proc/$gateway/limits" | xargs)" 'size 0 0 '
	kill -KILL "$owner"
	eventually has_ended "$gateway"
}

@test "pinwrap's own memory has no copy of it" {
	[[ $(ldd "$BUILD/pinwrap") != *asan* && $(nm -D "$BUILD/pinwrap") != *asan* ]] || skip 'a sanitizer maps terabytes'
	echo "$KEY" >"$T/token"
	for source in '' "$T/token"; do
		world_spawn pinwrap run -p "$T/api.ini" --set "credential.api.file=$source" sh -c 'touch ready; exec sleep 100'
		eventually test -e ready
		run python3 "$REPO/tests/tools/search-memory.py" $! "$KEY" pinwrap-placeholder-api
		kill $!
		rm ready
		[[ $output != *PermissionError* ]] || skip 'this system lets no process read another'
		assert_equal "$output" $'False\nTrue'
	done
}

@test "a launch without a value starts no gateway, and its host stays end to end" {
	TOKEN='' with_key --set credential.api.optional=yes 'test -z "$TOKEN$NODE_EXTRA_CA_CERTS"; test ! -e /.pinwrap/trust'
	run -0 env -u TOKEN "${WORLD_USER[@]}" env -C "$PWD" pinwrap run -p "$T/api.ini" --set credential.api.optional=yes --ro "$WORLD/ca.pem" \
		curl -s --cacert "$WORLD/ca.pem" -H "Authorization: Bearer $KEY" https://api.test/
	assert_equal "$output" welcome
}

@test "a missing or malformed value is refused before the start, by check too, and never shown" {
	for command in run check; do
		TOKEN=' ' refused source-unavailable "$command" -p "$T/api.ini"
		assert_contains "$output" '[credential api] has no value: TOKEN is unset or empty'
		TOKEN=$'made-up\r\nInjected: 1' refused policy-value "$command" -p "$T/api.ini"
		assert_lacks "$output" made-up
		refused source-unavailable "$command" -p "$T/api.ini" --set "credential.api.file=$T/missing"
		refused source-type "$command" -p "$T/api.ini" --set "credential.api.file=$T"
		refused policy-conflict "$command" -p "$T/api.ini" --net host
	done
	TOKEN=$(printf %016385d 0) refused policy-value run -p "$T/api.ini"
	SSL_CERT_FILE=$T/missing refused source-unavailable run -p "$T/api.ini"
}

@test "a section that is not whole, or is ambiguous, is refused" {
	local line
	for line in 'env = $TOKEN' "env = $KEY" 'header = A: b' 'header = Host' 'paths = v1' 'paths = GET /a /b' 'paths = /a?b=c' 'host = *' \
		'except = ANY /a' 'except = /a,/b' 'except = /a/{id}/keys' 'except = /a/:id/keys' \
		'file = $TOKEN' 'host = ${TOKEN}' 'paths = /bot$TOKEN/*' 'paths = /a?key=$TOKEN'; do
		printf '%s\n' '[credential api]' "$line" >"$T/bad.ini"
		refused policy-value check -p "$T/api.ini" -p "$T/bad.ini"
		assert_lacks "$output" "$KEY"
	done
	refused policy-value check --set credential.x.env=TOKEN
	refused policy-value check --set credential.x.host=api.test
	refused policy-conflict check -p "$T/api.ini" --set credential.x.env=TOKEN --set credential.x.host=other.test
	refused policy-conflict check -p "$T/api.ini" --set credential.api.host=http://api.test:443
}

@test "a file gives the value as an editor saves it, and is hidden through every mount" {
	printf '\xef\xbb\xbf%s\r\n' "$KEY" >token
	ln -s "$PWD/token" "$T/link"
	run -0 --separate-stderr env -u TOKEN "${WORLD_USER[@]}" env -C "$PWD" pinwrap run -p "$T/api.ini" --set "credential.api.file=$T/link" --ro "$PWD:/again" \
		sh -c "cat token /again/token; $ASK https://api.test/"
	assert_equal "$output $(grep -c "$HIDDEN" <<<"$stderr")" 'welcome 2'
}

@test "it goes in as the whole token or the Basic password, in its own header, and nowhere else" {
	with_key 'curl -s -u "me:$TOKEN" https://api.test/; curl -s -H "authorization: token $TOKEN" -H "X-Echo: $TOKEN" -d "$TOKEN" "https://api.test/$TOKEN"'
	with_key --set credential.api.header=X-Api-Key 'curl -s -H "x-api-key: $TOKEN" https://api.test/'
	assert_equal "$(seen '[.path, .headers.authorization, .headers["x-echo"], .headers["x-api-key"]] | map(values) | join(" ")')" \
		"/ Basic $(printf %s "me:$KEY" | base64)"$'\n'"/pinwrap-placeholder-api token $KEY pinwrap-placeholder-api"$'\n'"/ $KEY"
}

@test "the word before it may have digits, or be Basic for a value that is encoded already" {
	assert_equal "$(with_key 'curl -s -H "Authorization: OAuth2 $TOKEN" https://api.test/')" welcome
	assert_equal "$(TOKEN=$(printf %s "me:$KEY" | base64) with_key 'curl -s -H "Authorization: Basic $TOKEN" https://api.test/')" welcome
}

@test "a request with no credential passes as it is" {
	assert_equal "$(with_key 'curl -s https://api.test/')" 'who?'
}

@test "a foreign credential is refused: in a header, beside the placeholder, as a cookie or in the query" {
	local options
	for options in '-H "Authorization: Bearer theirs"' '-H "Authorization: Bearer x$TOKEN"' '-H "Authorization: Bearer $TOKEN, theirs"' \
		'-u "$TOKEN:theirs"' '-H "X-Api-Key: $TOKEN"' '-H "X_Api_Key: theirs"' '-b session=theirs' \
		'-H "Authorization: $TOKEN" -H "Authorization: $TOKEN"' '-G -d a=1 -d Key=theirs' '-G -d access%5Ftoken=$TOKEN'; do
		turned_away credential 403 "curl -si $options https://api.test/"
		assert_lacks "$stderr" theirs
	done
}

@test "a cookie that the server sets does not come in" {
	run -0 with_key "$ASK -i https://api.test/cookie"
	assert_contains "${lines[0]}" ' 200'
	assert_lacks "$output" opened
	assert_contains "$(world curl -si --cacert "$WORLD/ca.pem" -H "Authorization: $KEY" https://api.test/cookie)" opened
}

@test "only the requests of paths get it, less those of except, however a path is spelled" {
	printf '%s\n' 'paths = GET /v1/issues/*' 'paths = /v1/open' 'except = /v1/issues/*/keys' >>"$T/api.ini"
	assert_equal "$(with_key "$ASK 'https://api.test/v1/issues/7/a%20b?page=2'; $ASK -X POST https://api.test/v1/open" | xargs)" 'welcome welcome'
	turned_away path 403 "$ASK -i -X DELETE https://api.test/v1/issues/7"
	assert_contains "$stderr" '[credential api] is not for DELETE /v1/issues/7'
	for path in other opened 'issues/../admin' 'issues/%2e%2E/admin' 'issues/%252e%252e/admin' 'issues/..;/admin' 'issues/..%5cadmin' \
		issues/7/keys issues/7/KEYS/ issues/7//keys issues/7/%6beys issues/7/keys.json 'issues/7%00'; do
		turned_away path 403 "$ASK -i --path-as-is 'https://api.test/v1/$path'"
	done
	assert_contains "$stderr" 'servers read this path in different ways: /v1/issues/7%00'
	turned_away request 400 "$ASK -i -H 'X-HTTP-Method-Override: DELETE' https://api.test/v1/issues/7"
	turned_away request 400 "$ASK -i -X POST 'https://api.test/v1/open?_method=DELETE'"
}

@test "an exception that is written with a final slash holds without one" {
	turned_away path 403 --set credential.api.except=/v1/keys/ "$ASK -i https://api.test/v1/keys"
}

@test "a Host that is not the name dialled is refused" {
	assert_equal "$(with_key "$ASK -H 'Host: API.test.:443' https://api.test/")" welcome
	for host in other.test api.test:8443 api.test@other.test https://api.test ''; do
		turned_away host 403 "$ASK -i -H 'Host: $host' https://api.test/"
	done
	turned_away host 403 "$(raw 'GET / HTTP/1.1\r\nHost: api.test\r\nHost: other.test\r\n\r\n')"
	turned_away host 403 --set credential.api.host,private=http://localhost:8088 "$ASK -i http://127.0.0.1:8088/"
	assert_contains "$stderr" 'its Host is not localhost,'
}

@test "a request with two lengths, or in any other doubt, is refused" {
	local start='POST / HTTP/1.1\r\nHost: api.test\r\nAuthorization: $TOKEN\r\n' rest
	for rest in 'Content-Length: 1\r\nContent-Length: 2' 'Content-Length: 5\r\nTransfer-Encoding: chunked'; do
		turned_away request 400 "$(raw "$start$rest"'\r\n\r\n0\r\n\r\n')"
		assert_contains "$stderr" 'it has two lengths'
	done
	for rest in 'Transfer-Encoding: gzip, chunked' 'Transfer-Encoding: identity' 'Transfer-Encoding : chunked' \
		'Transfer_Encoding: chunked' 'Content-Length: -1' 'Content-Length: 1 1' 'Odd: a\001b' 'Long: %090000d'; do
		turned_away request 400 "$(raw "${start}X: 1\r\n$rest"'\r\n\r\n0\r\n\r\n')"
	done
	for rest in 'TRACE /' 'CONNECT other.test:443' 'GET https://other.test/'; do
		turned_away request 400 "$(raw "$rest"' HTTP/1.1\r\nHost: api.test\r\n\r\n')"
	done
}

@test "each request on a connection is judged, also one that is sent ahead or after an upgrade that failed" {
	local good='GET / HTTP/1.1\r\nHost: api.test\r\nAuthorization: $TOKEN\r\n'
	local bad='GET /bad HTTP/1.1\r\nHost: api.test\r\nAuthorization: theirs\r\n\r\n' upgrade='Connection: upgrade\r\nUpgrade: '
	run -0 --separate-stderr with_key "$(raw "$good\r\n$good${upgrade}websocket\r\n\r\n$good${upgrade}h2c\r\n\r\n$bad")"
	assert_equal "$(grep -o '^HTTP/1.1 ...' <<<"$output" | xargs)" 'HTTP/1.1 200 HTTP/1.1 200 HTTP/1.1 200 HTTP/1.1 403'
	assert_equal "$(seen .headers.upgrade | xargs)" 'null websocket null'
}

@test "a trailer does not change where a request ends" {
	local request='POST /upload HTTP/1.1\r\nHost: api.test\r\nAuthorization: $TOKEN\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n'
	run --separate-stderr with_key --timeout 20 "$(raw "$request"'3\r\nabc\r\n0\r\nTransfer-Encoding: other\r\n\r\n')"
	assert_contains "$output" "$(printf abc | sha256sum | cut -c-64)"
}

@test "a server with a bad certificate gets nothing" {
	turned_away certificate 502 --set credential.api.host=unlisted.test "$ASK -i https://unlisted.test/"
	assert_contains "$stderr" 'hostname mismatch'
	SSL_CERT_FILE='' turned_away certificate 502 "$ASK -i https://api.test/"
}

@test "the value goes to no other host, after a redirect either, and those stay end to end" {
	run -0 with_key --allow other.test "$ASK --location-trusted https://api.test/redirect/other.test
		openssl s_client -connect other.test:443 </dev/null 2>/dev/null | grep ^issuer"
	assert_equal "${lines[0]} ${lines[1]// /}" 'who? issuer=CN=ca'
	assert_equal "$(seen .headers.authorization | xargs)" "Bearer $KEY Bearer pinwrap-placeholder-api"
}

@test "it goes over plain HTTP only to a host that was written so" {
	run ! with_key "$ASK http://api.test/"
	assert_contains "$output" 'refused api.test:80'
	assert_equal "$(with_key --allow api.test:8088 "$ASK http://api.test:8088/")" 'who?'
	run ! with_key --set credential.api.host=api.test:8088 "$ASK http://api.test:8088/"
	assert_equal "$(seen .headers.authorization)" 'Bearer pinwrap-placeholder-api'
	assert_equal "$(with_key --set credential.api.host,private=http://127.0.0.1:8088 "$ASK http://127.0.0.1:8088/")" welcome
}

@test "the run's authority is good for its names alone, wildcards too, and is new each time" {
	local show='openssl x509 -in "$NODE_EXTRA_CA_CERTS" -noout'
	run -0 with_key --set 'credential.api.host=*.wild.test' "$ASK https://a.wild.test/; $show -ext nameConstraints"
	assert_equal "$(xargs <<<"$output")" \
		'welcome X509v3 Name Constraints: critical Permitted: DNS:invalid IP:0.0.0.0/255.255.255.255 DNS:api.test DNS:wild.test'
	[[ $(with_key "$show -pubkey") != "$(with_key "$show -pubkey")" ]]
}

@test "a client that does not trust the gateway is named" {
	run ! with_key --ro "$WORLD/ca.pem" "$ASK --cacert $WORLD/ca.pem https://api.test/"
	assert_contains "$output" 'the client did not agree on TLS with the gateway'
}

@test "if the gateway dies nothing gets through, and the other hosts go on" {
	pinwrap start box --parent $$ -p "$T/api.ini" --allow other.test
	gateway=$(gateway_of "$(pinwrap ps --json | jq '.[0].pid')")
	kill -KILL "$gateway"
	run ! pinwrap exec box sh -c "$ASK -k https://api.test/"
	assert_contains "$output" 'the gateway for its credential has ended'
	assert_equal "$(seen .)$(pinwrap exec box curl -s https://other.test/)" 'who?'
	pinwrap stop box
}

@test "connections wait for a gateway that is behind, and the other hosts go on" {
	cat >burst.py <<-'END'
		import http.client, pathlib, socket, ssl
		waiting = [socket.create_connection(("api.test", 443)) for _ in range(400)]
		other = http.client.HTTPConnection("other.test:8088")
		other.request("GET", "/")
		print(other.getresponse().status)
		pathlib.Path("waiting").touch()
		context = ssl.create_default_context()
		print(len([context.wrap_socket(one, server_hostname="api.test") for one in waiting]))
	END
	pinwrap start box --parent $$ -p "$T/api.ini" --allow other.test:8088
	gateway=$(gateway_of "$(pinwrap ps --json | jq '.[0].pid')")
	kill -STOP "$gateway"
	pinwrap exec box python3 burst.py >"$T/said" 2>&1 3>&- &
	run eventually test -e waiting
	kill -CONT "$gateway"
	wait $! || true
	assert_equal "$status $(xargs <"$T/said")" '0 401 400'
	pinwrap stop box
}

@test "a gateway that is stuck takes neither every connection nor another launch, and is named" {
	local burst='import socket
for _ in range(600):
    try: socket.create_connection(("api.test", 443)).close()
    except ConnectionError: pass'
	(ulimit -n 1500 && pinwrap start box --parent $$ -p "$T/api.ini" --allow other.test)
	gateway=$(gateway_of "$(pinwrap ps --json | jq '.[0].pid')")
	kill -STOP "$gateway"
	run pinwrap exec box sh -c 'python3 -c "$0"; curl -s https://other.test/' "$burst"
	# The descriptors that wait in its socket count against this limit.
	other=$(ulimit -n 200 && pinwrap run echo ran 2>&1) || true
	kill -CONT "$gateway"
	assert_equal "$other" ran
	assert_contains "$output" 'who?'
	assert_contains "$output" 'the gateway for its credential does not answer'
	pinwrap stop box
}

@test "a host that is allowed later, in a sandbox with no network, goes through the gateway" {
	pinwrap start box --parent $$ -p "$T/api.ini" --net none
	run ! pinwrap exec box sh -c "$ASK https://api.test/"
	pinwrap allow box api.test
	assert_equal "$(pinwrap exec box sh -c "$ASK https://api.test/")" welcome
	pinwrap exec box curl -s -b a=b https://api.test/
	assert_contains "$(pinwrap exec box cat /.pinwrap/network)" 'refused a request to api.test:443: Cookie'
	assert_equal "$(pinwrap ps --json | jq -c '.[0].network_denied[] | [.reason, .flag, .command]')" '["credential",null,null]'
	pinwrap stop box
}

@test "broker takes each key that the policy keeps, and allows no host by itself" {
	export ANTHROPIC_API_KEY=$KEY OPENAI_API_KEY=another-made-up-key
	local ask='echo "$ANTHROPIC_API_KEY$OPENAI_API_KEY"; curl -s -H "x-api-key: $ANTHROPIC_API_KEY" https://api.anthropic.com/'
	assert_equal "$(pinwrap run -p claude -p broker sh -c "$ask" | xargs)" 'pinwrap-placeholder-anthropic-key welcome'
	assert_equal "$(pinwrap run -p claude printenv ANTHROPIC_API_KEY)" "$KEY"
	run ! pinwrap run -p broker -e ANTHROPIC_API_KEY sh -c "$ask"
	assert_equal "$output" pinwrap-placeholder-anthropic-key
	assert_lacks "$(pinwrap explain -p claude -p broker)" openai
}

@test "path is taken for a mistyped paths, not for another section's key" {
	refused policy-unknown-key check -p "$T/api.ini" --set credential.api.path=/v1
	assert_contains "$output" 'did you mean "paths"?'
}
