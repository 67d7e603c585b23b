# What a cached digest adds to a launch, against find over the same tree of about 310 MB.

# Programs and libraries, as in an environment, with many small files among them.
mkdir "$T/tree"
cp -r /usr/include "$T/tree/include"
find /usr/lib /usr/share ! -readable -prune -o -type f -size -2048k -printf '%s %p\0' |
	awk -v RS='\0' -v ORS='\0' -v left=$((310000000 - $(du -sb "$T/tree" | cut -f1))) \
		'(left -= $1) > 0 { sub(/^[0-9]+ /, ""); print }' |
	xargs -0 cp --parents -t "$T/tree"
sync -f .
figure "entries" "$(find "$T/tree" | wc -l)" ''
figure "size" "$(calculate "$(du -sb "$T/tree" | cut -f1) / 1e6")" MB

PLAIN=(pinwrap run --set "mount input.source=$T/tree" --set 'mount input.target=/input')
PINNED=("${PLAIN[@]}" --set "mount input.digest=$(pinwrap digest "$T/tree")")

contender uncached "${PINNED[@]}" true
race 5
contender plain "${PLAIN[@]}" true
contender cached "${PINNED[@]}" --set 'mount input.digest-cache=yes' true
contender find find "$T/tree" -printf %s
race 51
figure "(cached - plain) / find" \
	"$(calculate "($(median cached) - $(median plain)) / $(median find)")" times '<= 1'
figure "size of the cache" "$(calculate "$(du -sb "$HOME/.local/state/pinwrap" | cut -f1) / 1e6")" MB
