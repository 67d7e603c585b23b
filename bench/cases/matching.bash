# Looking for the files to hide among 100,000, all within scan-depth.
mkdir -p {0..9}/{0..9}/{0..9} "$T/empty"
for directory in */*/*; do
	touch "$directory"/{0..99}.c
done
touch 9/9/9/.env
[[ $(pinwrap explain 9/9/9/.env) == *hidden* ]]

# Both are charged only with what the tree adds to their start.
FIND=(-maxdepth 4 -name .env -o -name .env.local -o -name '.env.*.local')
contender check pinwrap check
contender check-empty pinwrap check -w "$T/empty"
contender find find . "${FIND[@]}"
contender find-empty find "$T/empty" "${FIND[@]}"
race 30
figure 'matching / find' \
	"$(calculate "($(median check) - $(median check-empty)) / ($(median find) - $(median find-empty))")" \
	times '<= 1'
