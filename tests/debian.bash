# For the suites that need packages of another release or architecture.

# unpack RELEASE ARCHITECTURE ROOT PACKAGE...: those and all they need, from this machine's Debian
# archive but with lists of its own, so that nothing is installed and apt's configuration stays.
unpack() {
	local release=$1 architecture=$2 root=$3 state=$3.apt file
	shift 3
	local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
		-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
		-o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
	mkdir -p "$state"/{lists,archives}/partial "$root"
	touch "$state/status"
	apt-get indextargets --format \
		"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] \$(REPO_URI) $release main" \
		'Label: Debian' 'Component: main' | sort -u >"$state/sources.list"
	"${apt[@]}" update
	"${apt[@]}" install --download-only --no-install-recommends "$@"
	for file in "$state"/archives/*.deb; do
		dpkg-deb -x "$file" "$root"
	done
	find "$root" -lname '/*' -printf '%l\0%p\0' | while read -rd '' target && read -rd '' file; do
		ln -sfn "$root$target" "$file"
	done
}
