# Compiling this project's base/ with make and cc -O2, inside and outside.
cp -r "$REPO/base" .
MAKE=(make -sB CFLAGS='-O2 -g -I. -D_GNU_SOURCE -DLIBEXEC_FROM_BINDIR=\".\"')
for source in base/*.c; do
	MAKE+=("${source%.c}.o")
done

contender inside pinwrap run "${MAKE[@]}"
contender outside "${MAKE[@]}"
race 30
ratio inside outside '<= 1.02'
