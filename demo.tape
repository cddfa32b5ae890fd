# Records assets/demo.gif. Run `cargo build --release`, then `vhs demo.tape`.
Output assets/demo.gif
Require bash

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 16
Set Width 870
Set Height 510
Set Padding 20
Set Framerate 20
Set TypingSpeed 70ms
Set WaitTimeout 60s

# A first run, off camera, installs what is missing.
Hide
Type@1ms `PATH="$PWD/target/release:$PATH"; tfuplift demo >/dev/null; clear; echo "ready: $?"` Enter
Wait+Screen@600s /ready: 0/
Type@1ms "clear" Enter
Show

Type "tfuplift demo --show-keys --redact" Enter
Wait+Screen /Press 2 to read/
# Each Sleep is time to read; the tape waits for the program by its screen text.
Sleep 3.5s
Down@500ms 2
Sleep 1s

Type "2"
Wait+Screen /Press 3 to choose/
Sleep 3s

Type "3"
Wait+Screen /Providers and route/
Sleep 2s

Type "4"
Wait+Screen /then 5 to go on/
Shift+Tab
Wait+Screen /comparison only/
Sleep 5s

Tab
Wait+Screen /keeps its id/
Sleep 4s

Type "5"
Wait+Screen /Press enter to commit/
Sleep 3s
Enter
Wait+Screen /Type commit/
Sleep 700ms
Type "commit" Enter
Wait+Screen /COMMITTED/
Sleep 4s

Type "6"
Wait+Screen /VERIFIED/
Sleep 5s
