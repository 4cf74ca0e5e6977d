# Many records a page, through the pagination. The example is one of the cards.
goal: Prices of all kettles
urls: [https://shop.example/kettles/]
follow: true
records: many
fields:
  name:
  price: {type: price, required: true}
  capacity: {type: number, labels: [Holds, Volume]}
  maker: {selector: ".brand"}
examples:
  - url: https://shop.example/kettles/
    values: {name: Copper kettle, price: "49.00"}
budget: {pages: 50, seconds: 300}
