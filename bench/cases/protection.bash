# How long a hidden file is bare after the host saves it by rename.
SAVES=300
WATCH='
import os, stat, time
def bare(): return stat.S_ISREG(os.stat(".env").st_mode)
open("watching", "w").close()
while not os.path.exists("done"):
    if bare():
        start = time.perf_counter()
        while bare(): pass
        print((time.perf_counter() - start) * 1000)
'
SAVE='
import os, sys, time
while not os.path.exists("watching"): time.sleep(0.01)
for _ in range(int(sys.argv[1])):
    open("saved", "w").close()
    os.rename("saved", ".env")
    time.sleep(0.02)
open("done", "w").close()
'

touch .env
pinwrap run --timeout 2m python3 -c "$WATCH" >"$T/window.times" &
timeout 60 python3 -c "$SAVE" "$SAVES"
wait $!
figure "saves of $SAVES that a spinning command noticed" "$(wc -l <"$T/window.times")" ''
figure 'window, median' "$(median window)" ms
figure 'window, longest' "$(sort -g "$T/window.times" | tail -1)" ms
