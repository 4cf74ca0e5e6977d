# One record a page. Well-known field names are enough.
urls:
  - https://shop.example/kettles/k1
  - https://shop.example/kettles/k2
fields:
  name:
  price: {required: true}
  sku:
  availability:
