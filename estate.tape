# Records assets/estate.gif. Run `cargo build --release`, then `vhs estate.tape`.
Output assets/estate.gif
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

Type "tfuplift demo estate --show-keys --redact" Enter
Wait+Screen /Press p to plan on copies/
# Each Sleep is time to read; the tape waits for the program by its screen text.
Sleep 3s

Type "p"
Wait+Screen /1 at risk · 6 safe/
Sleep 3s

Enter
Wait+Screen /forces replacement/
Sleep 4s
Escape
Wait+Screen /upstream first/
Sleep 1s

Type "s"
Wait+Screen /6 selected/
Sleep 2s

Type "C"
Wait+Screen /Press enter to commit/
Sleep 3s
Enter
Wait+Screen /Type commit/
Sleep 1.5s
Type "commit" Enter
Wait+Screen /Press esc for the dashboard/
Sleep 3s
Escape
Wait+Screen /6 migrated/
Sleep 2s

Type "y"
Wait+Screen /6 verified/
Sleep 4s
