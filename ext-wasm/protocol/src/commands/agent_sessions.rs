//! Tabs that work under a name of their own, beside the client's current one.

choices! {
    Look { Aria = "aria", Screenshot = "screenshot", Page = "page", All = "all" }
    SessionAction {
        Navigate = "navigate", Click = "click", Hover = "hover", InsertText = "insertText", Type = "type", Fill = "fill",
        Select = "select", Scroll = "scroll", Key = "key", Press = "press", Command = "command", Evaluate = "evaluate",
        MoveMouse = "move_mouse",
    }
    ScrollDirection { Up = "up", Down = "down", Left = "left", Right = "right" }
    ArtifactKind { Snapshot = "snapshot", Screenshot = "screenshot", Page = "page", Action = "action" }
    TabDisposition { Handoff = "handoff", Deliverable = "deliverable" }
}

fields! {
    InSession {
        /// An id from agent_session_create.
        session_id: String [1..=100],
    }

    Viewport {
        /// CSS pixels.
        width: u32 [1..=10_000],
        /// CSS pixels.
        height: u32 [1..=10_000],
        /// Device pixels per CSS pixel.
        device_scale_factor: Option<f64> [0..=10],
        /// Lay the page out as a mobile browser does.
        mobile: Option<bool>,
    }

    Aim {
        /// A CSS selector that matches one element.
        selector: Option<String> [1..=1000],
        /// The element's ref from a snapshot.
        r#ref: Option<String> [1..=100],
    }

    SessionStep with aim: Aim {
        /// What to do.
        action: SessionAction,
        /// Another place to give selector or ref.
        target: Option<Aim>,
        /// CSS pixels from the viewport's left edge, for move_mouse or click.
        x: Option<f64>,
        /// CSS pixels from the viewport's top edge.
        y: Option<f64>,
        /// The text to type.
        text: Option<String> [0..=10_000],
        /// The value to fill in or choose.
        value: Option<String> [0..=10_000],
        /// The address to go to.
        url: Option<String> [1..=100_000],
        /// The code to evaluate.
        expression: Option<String> [1..=32_768],
        /// The key to press.
        key: Option<String> [1..=100],
        /// submit, selectAll, undo, redo, delete, copy, cut or paste.
        command: Option<String> [1..=100],
        /// Where to scroll.
        direction: ScrollDirection = "down",
        /// Pixels to scroll.
        amount: f64 [1..=100_000] = 600,
        /// Replace what the field holds. fill always does.
        clear_first: bool = false,
        /// Press Enter after typing.
        submit: bool = false,
        /// Echoed in the result.
        turn_id: Option<String> [1..=100],
    }

    Kept {
        /// One of the session's tabs.
        tab_id: i32 [1..=2_147_483_647],
        /// Why the person gets it.
        status: TabDisposition,
    }
}

family! {
    "agent-session";

    /// Open a background tab under its own session id, to work in parallel with the current tab.
    "agent_session_create" => SessionCreate {
        /// An http(s) address to open.
        url: Option<String> [1..=100_000],
        /// An open tab to use instead.
        tab_id: Option<i32> [1..=2_147_483_647],
        /// Shown on the session's tab group.
        name: Option<String> [1..=200],
        /// An id of your choice.
        session_id: Option<String> [1..=100],
        /// Bring the tab to the front.
        active: bool = false,
        /// False is the same as active.
        background: bool = true,
        /// The size to lay the page out in.
        viewport: Option<Viewport>,
    }
    scope: Browser, effect: Configure, timeout_ms: 45_000, example: {"url": "https://example.com", "name": "Prices"};

    /// List this client's agent sessions.
    "agent_session_list" => SessionList {
        /// Also those that have ended.
        include_closed: bool = false,
    }
    scope: Browser, effect: Read, example: {};

    /// Describe one agent session.
    "agent_session_status" => SessionStatus with of: InSession {
        /// Add the page's text, links and forms.
        include_page: bool = false,
        /// Add what the session has captured.
        include_artifacts: bool = false,
        /// With their contents.
        include_data: bool = false,
    }
    scope: Browser, effect: Read, example: {"sessionId": "as_1f"};

    /// End an agent session.
    "agent_session_close" => SessionClose with of: InSession {
        /// Close the tabs that the session opened. The person's own are never closed.
        close_tab: bool = true,
    }
    scope: Browser, effect: Write, example: {"sessionId": "as_1f"};

    /// Look at an agent session's tab without showing it, and keep the result as an artifact.
    "agent_session_snapshot" => SessionSnapshot with of: InSession {
        /// The outline with refs, a picture, the page's text, links and forms, or all three.
        mode: Look = "aria",
        /// Show only controls.
        interactive: bool = false,
        /// Leave out unnamed containers.
        compact: bool = false,
        /// Show only this many levels below the top.
        max_depth: Option<usize> [0..=50],
        /// A CSS selector for the part to read.
        selector: Option<String> [1..=1000],
        /// Return the picture's bytes.
        include_data: bool = true,
    }
    scope: Browser, effect: Read, timeout_ms: 55_000, example: {"sessionId": "as_1f"};

    /// Do one action in an agent session's tab.
    "agent_session_action" => SessionActionCommand with of: InSession, step: SessionStep {}
    scope: Browser, effect: Write, timeout_ms: 45_000, example: {"sessionId": "as_1f", "action": "click", "ref": "e3"};

    /// Do several actions in an agent session's tab, in order.
    "agent_session_batch" => SessionBatch with of: InSession {
        /// Each as for agent_session_action.
        actions: Vec<SessionStep> [1..=50],
        /// Go on after an action fails.
        continue_on_error: bool = false,
    }
    scope: Browser, effect: Write, timeout_ms: 120_000,
    example: {"sessionId": "as_1f", "actions": [{"action": "fill", "ref": "e2", "value": "lamp"}, {"action": "key", "key": "Enter"}]};

    /// List the latest of what an agent session has captured.
    "agent_session_artifacts" => SessionArtifacts with of: InSession {
        /// Only this kind.
        kind: Option<ArtifactKind>,
        /// The most to return.
        limit: usize [1..=40] = 20,
        /// With their contents.
        include_data: bool = false,
    }
    scope: Browser, effect: Read, example: {"sessionId": "as_1f"};

    /// Add a new tab to an agent session, which works there from then on.
    "agent_session_create_tab" => SessionCreateTab with of: InSession {
        /// An http(s) address.
        url: String [1..=100_000] = "about:blank",
        /// Bring it to the front.
        active: bool = false,
    }
    scope: Browser, effect: Configure, timeout_ms: 45_000, example: {"sessionId": "as_1f", "url": "https://example.com"};

    /// Add one of the person's tabs to an agent session, or go back to one of its own. It works there from then on.
    "agent_session_claim_tab" => SessionClaimTab with of: InSession {
        /// A tab that shows an http(s) page.
        tab_id: i32 [1..=2_147_483_647],
    }
    scope: Browser, effect: Configure, example: {"sessionId": "as_1f", "tabId": 12};

    /// Rename an agent session and its tab group.
    "agent_session_name" => SessionName with of: InSession {
        /// The new name.
        name: String [1..=200],
    }
    scope: Browser, effect: Configure, example: {"sessionId": "as_1f", "name": "Flights"};

    /// End an agent session, hand some of its tabs to the person, and close the others that it opened.
    "agent_session_finalize" => SessionFinalize with of: InSession {
        /// The tabs to leave open.
        keep: Vec<Kept> [0..=200] = [],
    }
    scope: Browser, effect: Write, example: {"sessionId": "as_1f", "keep": [{"tabId": 12, "status": "deliverable"}]};
}
