# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: log-hours
subject: e-7
now: 2027-03-10T09:59:00Z
input: { day: 2027-03-10, project: Atlas, hours: 1.5 }
replies:
  hours.sum: { result: { total: 6, projects: [{ project: Atlas, hours: 6 }] } }
  hours.log: { result: { entry: 12 } }

cases:
  - name: Hours go to the caller's own timesheet
    expect: &logged
      status: completed
      output: { entry: 12, hours_that_day: 7.5 }
      writes:
        - hours.log: { person: e-7, day: 2027-03-10, project: Atlas, hours: 1.5 }

  - name: Hours come in quarters
    input: { hours: 1.1 }
    expect: { status: refused, reason: { step: quarters } }

  - name: A day that the calendar lacks is refused
    input: { day: 2027-02-30 }
    replies:
      hours.sum: { error: declined }
    expect: { status: refused, reason: { message: There is no such day. } }

  - name: Tomorrow has not begun anywhere
    input: { day: 2027-03-11 }
    expect: { status: refused, reason: { step: begun } }

  - name: A minute later it has, at UTC+14
    now: 2027-03-10T10:00:00Z
    input: { day: 2027-03-11 }
    expect:
      status: completed
      writes:
        - hours.log: { person: e-7, day: 2027-03-11, project: Atlas, hours: 1.5 }

  - name: A day has 24 hours
    input: { hours: 18.25 }
    expect:
      status: refused
      reason: { step: fits, message: "A day has 24 hours, and 6 are logged for that one." }

  - name: What a model proposed is logged once its person agrees
    proposed: true
    decisions:
      - customer: agree
    expect: *logged

  - name: They are asked again if hours were logged meanwhile
    proposed: true
    replies:
      hours.sum: { after: agreed, change: { total: 7.5 } }
    decisions:
      - customer: agree
    expect: { status: waiting, waiting_for: confirmation }

  - name: They decline what a model proposed
    proposed: true
    decisions:
      - customer: decline
    expect: { status: refused, reason: { kind: rejected, step: agreed } }
