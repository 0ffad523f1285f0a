categories:
  # Fresh and unprocessed only. Frozen, tinned and dried goods have their own branches.
  - id: produce
    name: Fruit and vegetables

  - id: fruit
    name: Fruit
    parent: produce
  - id: apples-pears
    name: Apples and pears
    parent: fruit
    aliases: [gala, conference, яблоки, груши]
  - id: citrus
    name: Citrus fruit
    parent: fruit
    aliases: [oranges, lemons, апельсины, мандарины]
  - id: tropical-fruit
    name: Tropical fruit
    parent: fruit
    aliases: [bananas, mango, бананы, ананас]
  - id: berries
    name: Berries
    parent: fruit
    aliases: [strawberries, ягоды, клубника]
  - id: fruit-other
    name: Fruit (other)
    parent: fruit
    role: other

  - id: vegetables
    name: Vegetables
    parent: produce
  - id: tomatoes
    name: Tomatoes
    parent: vegetables
    description: Fresh only. Tinned tomatoes are canned-vegetables; paste is ketchup.
    aliases: [помидоры, томаты]
  - id: cucumbers
    name: Cucumbers
    parent: vegetables
    aliases: [огурцы]
  - id: root-vegetables
    name: Potatoes, onions and roots
    parent: vegetables
    aliases: [carrots, картофель, лук, морковь]
  - id: salad-herbs
    name: Salad leaves and fresh herbs
    parent: vegetables
    aliases: [lettuce, зелень, укроп]
  - id: vegetables-other
    name: Vegetables (other)
    parent: vegetables
    role: other
  - id: mushrooms
    name: Mushrooms
    parent: produce
    aliases: [грибы, шампиньоны]
  - id: produce-other
    name: Fruit and vegetables (other)
    parent: produce
    role: other

  - id: meat-fish
    name: Meat and fish

  - id: meat
    name: Raw meat
    parent: meat-fish
  - id: beef
    name: Beef and veal
    parent: meat
    aliases: [steak, говядина]
  - id: pork
    name: Pork
    parent: meat
    aliases: [свинина]

  - id: poultry
    name: Poultry
    parent: meat
  - id: chicken
    name: Chicken
    parent: poultry
    description: Raw, marinated or not. Roast chicken is ready-meals-other.
    aliases: [курица, цыпленок]
  - id: turkey
    name: Turkey
    parent: poultry
    aliases: [индейка]
  - id: poultry-other
    name: Poultry (other)
    parent: poultry
    role: other
  - id: meat-other
    name: Raw meat (other)
    parent: meat
    role: other

  - id: deli
    name: Sausages and cured meat
    parent: meat-fish
  - id: sausages
    name: Sausages and frankfurters
    parent: deli
    aliases: [hot dogs, сосиски, сардельки]
  - id: ham-bacon
    name: Ham and bacon
    parent: deli
    aliases: [ветчина, бекон]
  - id: salami
    name: Salami and slicing sausage
    parent: deli
    aliases: [колбаса, сервелат]
  - id: deli-other
    name: Sausages and cured meat (other)
    parent: deli
    role: other

  - id: seafood
    name: Fish and seafood
    parent: meat-fish
  - id: raw-fish
    name: Raw fish
    parent: seafood
    description: Chilled or frozen, but not salted, smoked or breaded.
    aliases: [рыба охлажденная, рыба мороженая]
  - id: smoked-fish
    name: Smoked and salted fish
    parent: seafood
    aliases: [herring, сельдь, рыба копченая]
  - id: shellfish
    name: Shellfish and squid
    parent: seafood
    aliases: [prawns, креветки, морепродукты]
  - id: seafood-other
    name: Fish and seafood (other)
    parent: seafood
    role: other
  - id: meat-fish-other
    name: Meat and fish (other)
    parent: meat-fish
    role: other

  - id: bakery
    name: Bakery
  - id: bread
    name: Bread
    parent: bakery
    aliases: [loaf, хлеб, батон]
  - id: pastries
    name: Pastries and buns
    parent: bakery
    aliases: [croissant, выпечка, слойка]
  - id: cakes
    name: Cakes
    parent: bakery
    aliases: [торт, пирожное]
  - id: bakery-other
    name: Bakery (other)
    parent: bakery
    role: other

  - id: ready-meals
    name: Ready to eat
    description: Chilled or hot. Anything sold frozen goes under frozen.
  - id: sandwiches
    name: Sandwiches and wraps
    parent: ready-meals
    aliases: [сэндвич, шаурма]
  - id: prepared-salads
    name: Prepared salads
    parent: ready-meals
    aliases: [coleslaw, оливье]
  - id: ready-meals-other
    name: Ready to eat (other)
    parent: ready-meals
    role: other

  - id: frozen
    name: Frozen food
    description: Raw meat and fish stay under meat-fish even when frozen.
  - id: ice-cream
    name: Ice cream
    parent: frozen
    aliases: [sorbet, мороженое, пломбир]
  - id: frozen-vegetables
    name: Frozen vegetables and fruit
    parent: frozen
    aliases: [овощи замороженные, ягоды замороженные]
  - id: dumplings
    name: Dumplings
    parent: frozen
    aliases: [gyoza, пельмени, вареники]
  - id: frozen-pizza
    name: Frozen pizza
    parent: frozen
    aliases: [пицца замороженная]
  - id: frozen-other
    name: Frozen food (other)
    parent: frozen
    role: other
