# digest and freeze against openssl and cp, on /usr/include and on four files of 256 MiB.
# shellcheck disable=SC2016 # the scripts are quoted for their own shell
HASH='find "$1" -type f -print0 | xargs -0 openssl dgst -sha256'

drop_copy() {
	[[ ! -e copy ]] || chmod -R u+w copy
	rm -rf copy copy.mtree
	sync -f .
}

cp -r /usr/include small
find small -type l -delete
figure "files in /usr/include" "$(find small -type f | wc -l)" ''
mkdir large
for name in 1 2 3 4; do
	head -c 256M /dev/urandom >"large/$name"
done
sync -f .

for tree in small large; do
	contender "digest-$tree" pinwrap digest "$tree"
	contender "openssl-$tree" sh -c "$HASH" - "$tree"
	race 11
	ratio "digest-$tree" "openssl-$tree" '<= 0.6'

	contender "freeze-$tree" pinwrap freeze "$tree" copy
	contender "cp-sync-openssl-$tree" sh -c 'cp -a "$1" copy && sync -f copy && '"$HASH" - "$tree"
	race 5 drop_copy
	ratio "freeze-$tree" "cp-sync-openssl-$tree" '<= 1'
done

drop_copy
pinwrap freeze small copy >/dev/null
contender overlay-on-frozen pinwrap run -w copy --set workspace.mode=overlay true
contender overlay-on-writable pinwrap run -w small --set workspace.mode=overlay true
race 5
