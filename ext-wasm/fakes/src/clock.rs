//! A clock that moves only when nothing else can, and the tasks that wait on it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::{LocalPool, LocalSpawner};
use futures::future::LocalBoxFuture;
use futures::task::LocalSpawnExt;

/// Monday, 6 January 2031, 00:00 UTC.
const START_MS: u64 = 1_925_424_000_000;

pub struct Clock {
    now: Cell<u64>,
    /// By their time, then by the order in which they were set.
    timers: RefCell<BTreeMap<(u64, u64), oneshot::Sender<()>>>,
    timers_set: Cell<u64>,
    spawner: LocalSpawner,
    pool: RefCell<LocalPool>,
}

impl Clock {
    pub fn new() -> Self {
        let (pool, timers, timers_set) = (LocalPool::new(), RefCell::default(), Cell::default());
        Self { now: Cell::new(START_MS), timers, timers_set, spawner: pool.spawner(), pool: RefCell::new(pool) }
    }

    pub fn now(&self) -> f64 {
        self.now.get() as f64
    }

    /// Takes at least a millisecond, as a browser's timer does, so that a loop of short waits comes to an end.
    pub fn sleep(&self, ms: f64) -> LocalBoxFuture<'static, ()> {
        // A browser forgets a timer that is cleared, so those must not count as memory that the extension holds.
        if self.timers_set.get().is_multiple_of(256) {
            self.timers.borrow_mut().retain(|_, timer| !timer.is_canceled());
        }
        let (sender, receiver) = oneshot::channel();
        let at = self.now.get().saturating_add(ms.ceil().max(1.0) as u64);
        self.timers.borrow_mut().insert((at, self.timers_set.replace(self.timers_set.get() + 1)), sender);
        receiver.map(drop).boxed_local()
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.spawner.spawn_local(task).expect("the pool lives as long as the clock");
    }

    /// Runs tasks and timers until `is_done`, for at most `ms`. Says whether it is done.
    pub fn run_until(&self, ms: f64, is_done: impl Fn() -> bool) -> bool {
        let end = self.now.get() + ms as u64;
        loop {
            self.pool.borrow_mut().run_until_stalled();
            if is_done() {
                return true;
            }
            let next =
                self.timers.borrow_mut().first_entry().filter(|it| it.key().0 <= end).map(|it| it.remove_entry());
            let Some(((at, _), timer)) = next else {
                self.now.set(end);
                return false;
            };
            if timer.send(()).is_ok() {
                self.now.set(at);
            }
        }
    }
}
