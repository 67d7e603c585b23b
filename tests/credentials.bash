# For the tests of credentials: a stand-in API in a network of their own, with a made-up key.
# shellcheck disable=SC2016,SC2034 # for the tests
load helpers
load world

KEY=made-up-key-7f3a9c

setup_file() {
	PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
	world_start "$BATS_FILE_TMPDIR"
	world_certify api.test other.test a.wild.test github.com api.github.com api.anthropic.com
	world_serve 443 python3 "$FIXTURES/api.py" "$WORLD" 443
	world_serve 8088 python3 "$FIXTURES/api.py" "$WORLD" 8088 plain
}

teardown_file() { world_stop; }

setup() {
	common_setup
	world_join
	: >"$WORLD/requests"
	rm -f "$WORLD/seen"
	export TOKEN=$KEY SSL_CERT_FILE=$WORLD/ca.pem
	printf '%s\n' '[credential api]' 'env = TOKEN' 'host = api.test' >"$T/api.ini"
}

# with_key [OPTION...] SCRIPT
with_key() { pinwrap run -p "$T/api.ini" "${@:1:$#-1}" bash -ec "${!#}"; }

# seen FILTER: what the server got.
seen() { jq -r "$1" "$WORLD/requests"; }

ASK='curl -sS -H "Authorization: Bearer $TOKEN"'
