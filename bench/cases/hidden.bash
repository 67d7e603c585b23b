# Starting "true" in a git repository with many hidden files.

# project NAME COUNT FORMAT: a repository in which `seq -f FORMAT COUNT` names the hidden files.
project() {
	git init -q "$T/$1"
	seq -f "$T/$1/$3" "$2" | xargs dirname | sort -u | xargs mkdir -p
	seq -f "$T/$1/$3" "$2" | xargs touch
	[[ $(pinwrap explain -w "$T/$1" | grep -c '^# *hidden') == "$2" ]]
	contender "$1" pinwrap run -w "$T/$1" true
}

project 900 900 .env.%g.local
project 9000 9000 .env.%g.local
# A directory that holds a hidden file takes a mount of its own, and must be searched and watched.
project 900-packages 900 p%g/.env
project 9000-packages 9000 p%g/.env
contender bwrap "${MINIMAL_BWRAP[@]}" true
# The kernel takes so many mounts apart for a while after a run, which would slow the next.
race 21 sleep 0.3
ratio 900 bwrap '<= 8'
ratio 9000 900 '<= 10'
ratio 900-packages bwrap
ratio 9000-packages 900-packages
