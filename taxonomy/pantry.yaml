categories:
  - id: pantry
    name: Pantry

  - id: grains
    name: Pasta, grains and flour
    parent: pantry
  - id: pasta
    name: Pasta
    parent: grains
    description: Dry and plain. Instant noodles are pantry-other.
    aliases: [spaghetti, макароны]
  - id: rice
    name: Rice
    parent: grains
    aliases: [basmati, рис]
  - id: breakfast-cereal
    name: Breakfast cereal
    parent: grains
    aliases: [muesli, oats, хлопья, мюсли]
  - id: flour
    name: Flour
    parent: grains
    aliases: [мука]
  - id: grains-other
    name: Pasta, grains and flour (other)
    parent: grains
    role: other

  - id: canned-food
    name: Tins and jars
    parent: pantry
  - id: canned-fish
    name: Tinned fish
    parent: canned-food
    aliases: [tuna, шпроты, консервы рыбные]
  - id: canned-vegetables
    name: Tinned and pickled vegetables
    parent: canned-food
    aliases: [baked beans, горошек, соленья]
  - id: canned-food-other
    name: Tins and jars (other)
    parent: canned-food
    role: other

  - id: condiments
    name: Sauces, oils and seasoning
    parent: pantry
  - id: ketchup
    name: Ketchup and tomato sauces
    parent: condiments
    aliases: [passata, кетчуп, томатная паста]
  - id: mayonnaise
    name: Mayonnaise
    parent: condiments
    aliases: [mayo, майонез]
  - id: spices
    name: Salt and spices
    parent: condiments
    aliases: [seasoning, специи, приправа]
  - id: cooking-oil
    name: Cooking oil
    parent: condiments
    aliases: [olive oil, масло растительное]
  - id: condiments-other
    name: Sauces, oils and seasoning (other)
    parent: condiments
    role: other
  - id: spreads
    name: Jam, honey and sweet spreads
    parent: pantry
    aliases: [peanut butter, варенье, мед]
  - id: sugar
    name: Sugar
    parent: pantry
    aliases: [сахар]
  - id: pantry-other
    name: Pantry (other)
    parent: pantry
    role: other

  - id: snacks
    name: Sweets and snacks

  - id: sweets
    name: Confectionery
    parent: snacks
  - id: chocolate
    name: Chocolate
    parent: sweets
    description: Bars and boxed chocolates. Chocolate milk is flavoured-milk.
    aliases: [шоколад, шоколадные конфеты]
  - id: candy
    name: Sugar sweets
    parent: sweets
    aliases: [gummies, карамель, мармелад]
  - id: biscuits
    name: Biscuits and wafers
    parent: sweets
    aliases: [cookies, печенье, вафли]
  - id: sweets-other
    name: Confectionery (other)
    parent: sweets
    role: other
  - id: crisps
    name: Crisps
    parent: snacks
    aliases: [chips, чипсы]
  - id: nuts
    name: Nuts, seeds and dried fruit
    parent: snacks
    aliases: [орехи, семечки, сухофрукты]
  - id: snacks-other
    name: Sweets and snacks (other)
    parent: snacks
    role: other
