# One page. Copy this file, under any name, to knowledge-graph/sources/ in the archive,
# or run `researchbot sources import config/sources/page.yaml`. Only `url` is required.
url: https://example.org/fees
name: Harbour fees
source_type: primary        # primary, derived or reference: sets the order and the urgency
update_frequency: frequent  # frequent (6 hours), daily, weekly, monthly, 15m or "0 9 * * mon"

# Most pages need none of these.
drop: [".weather"]          # CSS selectors for what is not content
ignore: ['Berths free: \d+']  # regular expressions for text that may change
ignore_order: true          # a list that is only shuffled is no change
alert_when: {added: '£\d+'}  # other changes are stored and listed, but make no alert
