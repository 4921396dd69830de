# yaml-language-server: $schema=../../schemas/tools.schema.json
hours.sum:
  description: Add up one person's hours, in all and by project, from one day to another.
  effect: read
  script: { folder: skills/sum-hours, run: [python3, scripts/sum_hours.py], data: data/hours }
  input:
    person: { type: string }
    day: &day
      description: The first day, as YYYY-MM-DD.
      type: string
      pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
    last_day:
      description: The last day, as YYYY-MM-DD. Leave it out for one day alone.
      type: string
      pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
      optional: true
  output:
    total: { type: number }
    projects:
      type: array
      items:
        type: object
        required: [project, hours]
        properties: { project: { type: string }, hours: { type: number } }

hours.log:
  description: Add an entry to one person's timesheet.
  effect: write
  script: { folder: skills/log-hours, run: [python3, scripts/log_hours.py], data: data/hours }
  # Each entry keeps its key for as long as the timesheet lasts.
  idempotency: { lifetime: 365d }
  input:
    person: { type: string }
    day: *day
    project: { type: string, keep: true }
    hours: { type: number, exclusiveMinimum: 0, keep: true }
  output:
    entry: { type: integer }
  lock: timesheet:${{ args.person }}
  requires:
    - holds: args.person == caller.subject
    - call: hours.sum
      same: [person, day]
      holds: result.total + args.hours <= 24

meetings.list:
  description: List the meetings that have a transcript, newest first.
  effect: read
  script: { folder: skills/meeting-minutes, run: [python3, scripts/transcripts.py, list] }
  output:
    meetings:
      type: array
      items:
        type: object
        required: [id, title]
        properties: { id: { type: string }, title: { type: string } }

meetings.read:
  description: Give the raw transcript of one meeting.
  effect: read
  script: { folder: skills/meeting-minutes, run: [python3, scripts/transcripts.py, read] }
  input:
    id: { description: The meeting's id in the list., type: string, maxLength: 80 }
  output:
    transcript: { type: string, sensitive: true }
