# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: log-hours
version: 1.0.0
description: Add hours to the caller's own timesheet.

input:
  day:
    description: The day worked, as YYYY-MM-DD.
    type: string
    pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
  project:
    description: The project's name.
    type: string
    maxLength: 60
    pattern: '^\P{C}*[\p{L}\p{N}]\P{C}*$'
  hours:
    description: How many hours, such as 1.5.
    type: number
    exclusiveMinimum: 0

steps:
  - id: quarters
    gate: input.hours * 4 == round(input.hours * 4)
    refusal: Hours are logged in quarters, such as 0.25 or 1.5.

  - id: logged
    call: hours.sum
    with:
      person: ${{ caller.subject }}
      day: ${{ input.day }}
    refusal: There is no such day.

  # A day begins first at UTC+14.
  - id: begun
    gate: timestamp(input.day + 'T00:00:00+14:00') <= now
    refusal: That day has not begun.

  - id: fits
    gate: steps.logged.total + input.hours <= 24
    refusal: A day has 24 hours, and ${{ steps.logged.total }} are logged for that one.

  - id: agreed
    if: caller.proposed
    confirm:
      show:
        already_logged: ${{ steps.logged.total }}

  - id: log
    call: hours.log
    with:
      person: ${{ caller.subject }}
      day: ${{ input.day }}
      project: ${{ input.project }}
      hours: ${{ input.hours }}

output:
  entry: ${{ steps.log.entry }}
  hours_that_day: ${{ steps.logged.total + input.hours }}
