# Installs what scripts/packages.txt or a suite's packages.txt lists for a purpose and this machine lacks.

SYSTEM_PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin

packages_probe() {
	local kind=${1%%:*} what=${1#*:}
	case $kind in
	cmd) command -v "$what" ;;
	pc) pkg-config --exists "$what" ;;
	file) compgen -G "$what" ;;
	py) PATH=$SYSTEM_PATH python3 -c "import $what" ;;
	cc | clang) "$kind" "$what" -x c -o "$SCRATCH/probe" - <<<'int main(void) { return 0; }' ;;
	bwrap) [[ $(bwrap --help) == *"$what"* ]] ;;
	*) false ;;
	esac >/dev/null 2>&1
}

# packages_missing_for PURPOSE MANAGER: their names, one a line.
packages_missing_for() {
	local purposes probe apt dnf pacman names PATH=$PATH
	# Tests and sandboxes don't see programs in the user's own directories.
	[[ $1 =~ ^(build|check|lint|clang)$ ]] || PATH=$SYSTEM_PATH

	while read -r purposes probe apt dnf pacman; do
		[[ ,$purposes, == *",$1,"* ]] || continue
		case $2 in
		dnf) names=$dnf ;;
		pacman) names=$pacman ;;
		*) names=$apt ;;
		esac
		[[ $names == - ]] || packages_probe "$probe" || echo "${names//,/$'\n'}"
	done < <(cat "$REPO/scripts/packages.txt" "$REPO"/tests/*/packages.txt)
}

# packages_missing MANAGER PURPOSE...
packages_missing() {
	local purpose
	for purpose in "${@:2}"; do
		packages_missing_for "$purpose" "$1"
	done | sort -u
}

packages_manager() {
	local manager
	for manager in apt-get dnf pacman; do
		if command -v "$manager" >/dev/null; then
			echo "$manager"
			return
		fi
	done
}

# packages_install MANAGER NAME...
packages_install() {
	local manager=$1 root=()
	shift
	((EUID == 0)) || root=(sudo)
	case $manager in
	apt-get)
		"${root[@]}" apt-get -qq -o Acquire::Retries=3 update || say "going on with the package lists as they are"
		"${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq \
			-o DPkg::Lock::Timeout=600 -o Acquire::Retries=3 \
			install --no-install-recommends --no-remove "$@"
		;;
	dnf) "${root[@]}" dnf install -y "$@" ;;
	pacman) "${root[@]}" pacman -S --needed --noconfirm "$@" ;;
	esac </dev/null >&2
}

# packages_need PURPOSE...
packages_need() {
	local manager missing
	scratch_make
	manager=$(packages_manager)
	mapfile -t missing < <(packages_missing "$manager" "$@")
	((${#missing[@]} > 0)) || return 0

	[[ $manager ]] || die "install these, as Debian names them, and try again: ${missing[*]}"
	((EUID == 0)) || command -v sudo >/dev/null ||
		die "there is no sudo; have root install these with $manager: ${missing[*]}"
	say "installing with $manager: ${missing[*]}"
	packages_install "$manager" "${missing[@]}" || die "could not install ${missing[*]}"

	mapfile -t missing < <(packages_missing "$manager" "$@")
	((${#missing[@]} == 0)) ||
		say "these lack something even now, so what needs it will fail: ${missing[*]}" \
			"(Debian 12 has a bubblewrap with overlays among its security updates)"
}
