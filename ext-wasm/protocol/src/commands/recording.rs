//! Session recordings, in a tab that is already open.

use serde_json::Value;

use super::training::Limits;

family! {
    "recording";

    /// Begin to record what an agent or a person does in a tab, with its requests and console.
    "start_recording" => StartRecording with limits: Limits {}
    scope: Tab, effect: Configure, example: {};

    /// End the recording and return it as a session, for save_routine or compile_recording.
    "stop_recording" => StopRecording {}
    scope: Browser, effect: Configure, example: {};

    /// Report on the recording that is running.
    "get_recording_status" => GetRecordingStatus {}
    scope: Browser, effect: Read, example: {};

    /// Turn a recorded session into the text of a SKILL.md, whose code repeats it.
    "compile_recording" => CompileRecording {
        /// From stop_recording.
        session: Value,
        /// The skill's name.
        name: String [0..=1000],
        /// When an agent should use it.
        description: Option<String> [0..=2000],
    }
    scope: Browser, effect: Read, example: {"session": {"pages": []}, "name": "New order"};
}
