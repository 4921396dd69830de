# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: modify-user-address
version: 1.0.0
description: Change the customer's own default address.

input:
  user_id: { type: string, minLength: 1, maxLength: 64 }
  address1: &not-blank
    description: Text with a letter or digit of any script, and no control characters.
    type: string
    maxLength: 200
    sensitive: true
    pattern: '^\P{C}*[\p{L}\p{N}]\P{C}*$'
  address2: { type: string, maxLength: 200, pattern: '^\P{C}*$', sensitive: true }
  city: *not-blank
  state: *not-blank
  country: *not-blank
  zip: *not-blank

steps:
  - id: user
    call: get_user_details
    with:
      user_id: ${{ input.user_id }}
    refusal: We could not find that account.

  - id: owner
    gate: steps.user.user_id == caller.subject
    refuse_as: user

  - id: modify
    call: modify_user_address
    with: ${{ input }}
