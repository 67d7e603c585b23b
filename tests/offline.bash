# A network of the test's own, for programs that listen or might call out.

is_offline() {
	[[ $(ip -oneline address show | awk '$3 == "inet" || $2 != "lo" { print $4 }' | xargs) == \
		"127.0.0.1/8 127.0.0.2/8" ]]
}

# offline COMMAND...: runs it as the same user, in a network namespace that has only loopback.
offline() {
	local user=()
	((EUID == 0)) || user=(--map-current-user --keep-caps)
	if is_offline; then
		"$@"
		return
	fi
	# getaddrinfo() with AI_ADDRCONFIG finds nothing while 127.0.0.1 is the only address.
	unshare --net "${user[@]}" sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo &&
		exec setpriv --inh-caps -all --ambient-caps -all "$@"' offline "$@"
}
