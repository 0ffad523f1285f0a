categories:
  - id: dairy
    name: Dairy, cheese and eggs
  - id: milk
    name: Milk
    parent: dairy
    description: >-
      Plain animal milk. With cocoa or fruit it is flavoured-milk; condensed milk is
      dairy-other.
    aliases: [whole milk, UHT, молоко]
  - id: flavoured-milk
    name: Flavoured milk
    parent: dairy
    description: Drinks only. A bar of milk chocolate is chocolate.
    aliases: [milkshake, chocolate milk, молочный коктейль]
  - id: kefir
    name: Kefir
    parent: dairy
    description: Ryazhenka, ayran and buttermilk are dairy-other.
    aliases: [кефир, биокефир]
  - id: yogurt
    name: Yogurt
    parent: dairy
    aliases: [yoghurt, skyr, йогурт]
  # Being retired: its rows have yet to move to yogurt.
  - id: drinking-yogurt
    name: Drinking yogurt
    parent: dairy
    status: archived
    replaced_by: yogurt
  - id: cheese
    name: Cheese
    parent: dairy
    description: >-
      Hard, soft and processed. A processed «сырок» belongs here, a glazed one in curd-snacks.
    aliases: [cheddar, mozzarella, сыр]
  # A tombstone keeps the id from being reused and tells old data where to go.
  - id: processed-cheese
    name: Processed cheese
    parent: dairy
    status: deleted
    replaced_by: cheese
  - id: butter
    name: Butter
    parent: dairy
    description: Made from milk. Vegetable «масло» is cooking-oil.
    aliases: [ghee, масло сливочное]
  - id: cream
    name: Cream
    parent: dairy
    aliases: [сливки]
  - id: sour-cream
    name: Sour cream
    parent: dairy
    aliases: [creme fraiche, сметана]
  - id: cottage-cheese
    name: Cottage cheese and quark
    parent: dairy
    aliases: [curd, творог]
  - id: curd-snacks
    name: Sweet curd snacks
    parent: dairy
    description: Sweetened curd bars and desserts, whatever the coating.
    aliases: [сырок глазированный, творожок]
  - id: eggs
    name: Eggs
    parent: dairy
    aliases: [яйца]
  # Planned: until it is activated, its rows train as dairy-other.
  - id: plant-drinks
    name: Plant-based milk
    parent: dairy
    status: planned
    description: For drinking. Tinned coconut milk is canned-food-other.
    aliases: [oat milk, растительное молоко]
  - id: dairy-other
    name: Dairy, cheese and eggs (other)
    parent: dairy
    role: other
