//! Any bytes as a state: what is read must be written back holding the same.
#![no_main]

use tfuplift::internals::State;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(state) = State::parse(bytes) {
        for object in state.objects() {
            let _ = (object.id(), object.attributes());
        }
        assert_eq!(
            State::parse(&state.to_json()).unwrap().fingerprint(),
            state.fingerprint()
        );
    }
});
