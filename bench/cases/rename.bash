# What suspending each rename costs in an overlay: npm ci of 200 local packages, and bare renames.
# shellcheck disable=SC2016 # the scripts are quoted for the sandbox
ON=(pinwrap run --set workspace.mode=overlay)
OFF=("${ON[@]}" --set seccomp.rename-directories=no)

mkdir -p tarballs "$T/package/lib"
for number in {1..200}; do
	echo "{ \"name\": \"p$number\", \"version\": \"1.0.0\" }" >"$T/package/package.json"
	echo "module.exports = $number" | tee "$T"/package/lib/{1..20}.js >/dev/null
	tar -czf "tarballs/p$number.tgz" -C "$T" package
done
echo '{ "name": "bench", "version": "1.0.0" }' >package.json
NPM=(npm --offline --no-audit --no-fund --no-update-notifier --loglevel=error)
"${NPM[@]}" install --package-lock-only ./tarballs/*.tgz >/dev/null

# The cache starts empty, so that npm renames each package into it.
contender npm-ci "${ON[@]}" "${NPM[@]}" ci --cache cache
contender npm-ci-key-off "${OFF[@]}" "${NPM[@]}" ci --cache cache
race 15
ratio npm-ci npm-ci-key-off '<= 1.05'

# cost NAME SCRIPT: of one rename, where the script makes "a" and it is renamed 2,000 times.
cost() {
	local script="$2"'; rename("a", "b") && rename("b", "a") or die $! for 1 .. 1000'
	contender "$1" "${ON[@]}" perl -e "$script"
	contender "$1-key-off" "${OFF[@]}" perl -e "$script"
	race 5
	figure "added to the rename of a $1" "$(calculate "($(median "$1") - $(median "$1-key-off")) / 2")" us
}
cost file 'open my $file, ">", "a"'
cost new-directory 'mkdir "a"'

contender launch "${ON[@]}" true
contender launch-key-off "${OFF[@]}" true
race 100
ratio launch launch-key-off

# 4,200 small files, which the first rename copies.
"${NPM[@]}" ci >/dev/null
contender old-node_modules "${ON[@]}" perl -e 'rename "node_modules", "moved" or die $!'
race 5
