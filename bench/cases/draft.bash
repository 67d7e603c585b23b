# A draft of 10 changed files in a repository of 100,000, and the same in one of 10.
# shellcheck disable=SC2016 # the script is quoted for the shell in the sandbox
CHANGE='for n in 0 1 2 3 4 5 6 7 8 9; do echo more >>"$n/0/0/0.c"; done'

mkdir -p {0..9}/{0..9}/{0..9} "$T"/small/{0..9}/0/0
for directory in */*/*; do
	echo "$directory" | tee "$directory"/{0..99}.c >/dev/null
done
for directory in "$T"/small/*/*/*; do
	echo small >"$directory/0.c"
done
git init -q
git add -A
git -c user.name=bench -c user.email=bench@example.org -c gc.auto=0 commit -qm all
pinwrap run --draft ten sh -c "$CHANGE"
# Unmounting an overlay syncs its file system, which would be charged with the lines above.
sync

contender run pinwrap run true
contender run-in-draft pinwrap run --draft ten true
race 50
ratio run-in-draft run '<= 1.3'

# Without the search for files to hide, which both of the above spend most of their time on.
pinwrap run --draft few -w "$T/small" sh -c "$CHANGE"
contender small-run pinwrap run -w "$T/small" true
contender small-run-in-draft pinwrap run -w "$T/small" --draft few true
race 50
ratio small-run-in-draft small-run

contender diff pinwrap diff ten
contender git-status git status
race 20
ratio diff git-status '< 1'

make_drafts() {
	pinwrap run --draft large sh -c "$CHANGE"
	pinwrap run --draft small -w "$T/small" sh -c "$CHANGE"
}

contender apply-in-100000 pinwrap apply large
contender apply-in-10 pinwrap apply small
race 20 make_drafts
ratio apply-in-100000 apply-in-10 '<= 1.5'

# A build of 20,000 ignored files beside the 10 changes.
echo build/ >.git/info/exclude
pinwrap run --draft built bash -c "$CHANGE"'; mkdir -p build/{1..100}; for d in build/*; do echo "$d" | tee "$d"/{1..200}.o >/dev/null; done'
sync
contender diff-no-ignored pinwrap diff built --no-ignored
contender git-status git status
race 20
ratio diff-no-ignored git-status '<= 1'

contender run-beside-build pinwrap run --draft built true
contender run pinwrap run true
race 20
ratio run-beside-build run
