use tabroost_features::schedule;
use tabroost_features::schedule::{Order, Schedules};
use tabroost_protocol::commands::schedules::{CancelSchedule, ListSchedules, ScheduleRoutine};

use super::prelude::*;

impl HandleWith for ScheduleRoutine {
    type Cx = Cx;
    type State = Rc<Schedules>;

    async fn run(self, cx: &Cx, schedules: &Self::State) -> Result<Output> {
        schedule::add(cx, schedules, &self.name.clone(), Order::of(self)?).await.map(Output::json)
    }
}

impl HandleWith for ListSchedules {
    type Cx = Cx;
    type State = Rc<Schedules>;

    async fn run(self, cx: &Cx, schedules: &Self::State) -> Result<Output> {
        Ok(Output::json(
            json!({ "schedules": schedule::list(cx, schedules, self.name.as_deref(), self.offset, self.limit).await? }),
        ))
    }
}

impl HandleWith for CancelSchedule {
    type Cx = Cx;
    type State = Rc<Schedules>;

    async fn run(self, cx: &Cx, schedules: &Self::State) -> Result<Output> {
        if self.schedule_id.is_none() && self.name.is_none() {
            return Err(Problem::invalid("scheduleId", "or `name` is required."));
        }
        let cancelled = schedule::cancel(cx, schedules, self.schedule_id.as_deref(), self.name.as_deref()).await?;
        Ok(Output::json(json!({ "cancelled": cancelled })).shown(Shown::Own))
    }
}
