backends:
  # The shop that `python3 shop.py` serves.
  shop:
    url: http://127.0.0.1:7431
    # While the shop is down, rows wait and do not fail.
    outage: 2h
