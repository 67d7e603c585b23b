# What the gateway adds to a launch and to a request, its throughput and its memory, all on loopback.
# shellcheck source=tests/world.bash
source "$REPO/tests/world.bash"
mkdir "$T/world"
world_start "$T/world"
trap world_stop EXIT
world_certify api.test
world_serve 443 python3 "$FIXTURES/api.py" "$WORLD" 443
unset https_proxy HTTPS_PROXY
export TOKEN=made-up-key-7f3a9c
credential=(--set credential.api.env=TOKEN --set credential.api.host=api.test)

contender credential pinwrap run "${credential[@]}" true
contender allowlist pinwrap run --allow api.test:443 true
race 200
figure 'added to a launch' "$(calculate "$(median credential) - $(median allowlist)")" ms '<= 15'

# ask NAME URL: the same curl, through the gateway, and straight to the server.
export SSL_CERT_FILE=$WORLD/ca.pem
ask() {
	local launch=("${WORLD_USER[@]}" env -C "$PWD" pinwrap run)
	# shellcheck disable=SC2016 # for the shell inside
	local curl=(sh -c 'exec curl -sSf -H "Authorization: $TOKEN" "$0" >/dev/null' "$2")
	contender "$1-gateway" "${launch[@]}" "${credential[@]}" "${curl[@]}"
	contender "$1-direct" "${launch[@]}" --net host -e TOKEN -e "CURL_CA_BUNDLE=$WORLD/ca.pem" --ro "$WORLD/ca.pem" "${curl[@]}"
}

ask one https://api.test/quiet
ask many 'https://api.test/quiet[0-2000]'
ask download https://api.test/zeros/4096
race 7
# beyond NAME WAY: in ms, without the launch and the handshake.
beyond() { calculate "$(median "$1-$2") - $(median "one-$2")"; }
figure 'added to the first request, with the launch' "$(calculate "$(median one-gateway) - $(median one-direct)")" ms
figure 'added to a request on an open connection' "$(calculate "($(beyond many gateway) - $(beyond many direct)) / 2000")" ms '<= 1'
figure 'throughput for 1 GiB, against a direct connection' "$(calculate "$(beyond download direct) / $(beyond download gateway)")" times '>= 0.5'

# Each stream has had its first event, and waits for its second.
: >"$WORLD/requests"
# shellcheck disable=SC2016
world_spawn pinwrap run "${credential[@]}" sh -c 'exec curl -sSfN -H "Authorization: $TOKEN" --parallel --parallel-immediate \
	--parallel-max 200 --no-progress-meter "https://api.test/stream/[1-200]"' >"$T/events"
run=$!
until (($(wc -l <"$T/events") == 200)); do
	kill -0 "$run"
	sleep 0.1
done
kilobytes=$(awk '/^VmHWM/ { print $2 }' "/proc/$(pgrep -P "$run" -f pinwrap-gateway)/status")
touch "$WORLD/seen"
wait "$run"
figure "the gateway's peak memory with 200 streams" "$(calculate "$kilobytes * 1024 / 1e6")" MB '< 40'
