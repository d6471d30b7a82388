use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures::FutureExt;
use tabroost_base::sync::Signal;
use wasm_bindgen_test::wasm_bindgen_test;

#[derive(Default)]
struct Task {
    wakes: AtomicUsize,
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wakes.fetch_add(1, Ordering::Relaxed);
    }
}

fn poll<T>(task: &Arc<Task>, wait: &mut (impl Future<Output = T> + Unpin)) -> Poll<T> {
    wait.poll_unpin(&mut Context::from_waker(&Waker::from(task.clone())))
}

#[wasm_bindgen_test(unsupported = test)]
fn a_quiet_signal_keeps_no_task_that_has_stopped_waiting() {
    let (signal, task, is_done) = (Signal::default(), Arc::default(), Cell::new(false));
    let mut abandoned = signal.next().boxed_local();
    let mut answered = signal.until(|| is_done.get().then_some(())).boxed_local();
    assert!(poll(&task, &mut abandoned).is_pending() && poll(&task, &mut answered).is_pending());
    drop(abandoned);
    is_done.set(true);
    assert!(poll(&task, &mut answered).is_ready());
    assert_eq!(Arc::strong_count(&task), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_task_that_gives_up_one_wait_is_still_woken_once_for_another() {
    let (signal, task) = (Signal::default(), Arc::default());
    let (mut abandoned, mut kept) = (signal.next().boxed_local(), signal.next().boxed_local());
    assert!(poll(&task, &mut abandoned).is_pending());
    for _ in 0..3 {
        assert!(poll(&task, &mut kept).is_pending());
    }
    drop(abandoned);
    signal.notify();
    assert_eq!(task.wakes.load(Ordering::Relaxed), 1);
    assert!(poll(&task, &mut kept).is_ready());
}
